/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Characters to tokens. A mistake becomes a T_BAD token, not a message, because it is harmless
 * in a conditional's skipped branch.
 */
%top{
#include <stdlib.h>

#include "common/text.h"
#include "parse/grammar.h"
#include "parse/token.h"

/* Matches that are not simply a token. */
enum {
	MATCH_SPACE = -1,
	MATCH_COMMENT = -2,
	MATCH_OPEN_COMMENT = -3,
	MATCH_OPEN_STRING = -4,
	MATCH_OPEN_EMBEDDED = -5,
	MATCH_ARGUMENT = -6,
	MATCH_CURLY_QUOTES = -7,
	MATCH_SINGLE_QUOTES = -8,
	MATCH_DASH = -9,
	MATCH_STRAY = -10,
};
}

%option reentrant prefix="script_" 8bit never-interactive
%option noyywrap nounput noinput nodefault warn

SPACE		[ \t\n\r\f\v\x1a]
WIDE_SPACE	\xc2?\xa0|\xe2\x80[\x80-\x8b\xa8\xa9\xaf]|\xe3\x80\x80|\xef\xbb\xbf
CURLY_QUOTE	\xe2\x80[\x98-\x9f]|\xc2[\xab\xbb]|[\x91-\x94]
LETTER		[A-Za-z0-9_$]
IN_COMMENT	[^*]|\*+[^*/]
IN_STRING	[^"\\\n]|\\(.|\n)
IN_C		[^%]|%+[^%}]

%%

({SPACE}|{WIDE_SPACE})+		return MATCH_SPACE;
("#"|"//").*			return MATCH_SPACE;
"/*"{IN_COMMENT}*\*+"/"		return MATCH_COMMENT;
"/*"{IN_COMMENT}*\**		return MATCH_OPEN_COMMENT;
\"{IN_STRING}*\"		return T_STRING;
\"{IN_STRING}*			return MATCH_OPEN_STRING;
"%{"{IN_C}*%+"}"		return T_EMBEDDED;
"%{"{IN_C}*%*			return MATCH_OPEN_EMBEDDED;

[$@]#|@[0-9]+|\$[0-9]{LETTER}*	return MATCH_ARGUMENT;
[0-9][A-Za-z0-9]*		return T_NUMBER;

break		return T_BREAK;
catch		return T_CATCH;
continue	return T_CONTINUE;
delete		return T_DELETE;
else		return T_ELSE;
for		return T_FOR;
foreach		return T_FOREACH;
function	return T_FUNCTION;
global		return T_GLOBAL;
if		return T_IF;
in		return T_IN;
limit		return T_LIMIT;
long		return T_LONG_TYPE;
next		return T_NEXT;
private		return T_PRIVATE;
probe		return T_PROBE;
return		return T_RETURN;
string		return T_STRING_TYPE;
try		return T_TRY;
while		return T_WHILE;

s?print(d?(ln)?|f)|print_char	return T_PRINT;
[A-Za-z_]{LETTER}*		return T_NAME;
\$+				return T_DOLLARS;
\${LETTER}+			return T_CONTEXT;
@[A-Za-z_]{LETTER}*		return T_AT;

"%("				return T_OPEN;
"%?"				return T_THEN;
"%:"				return T_OTHERWISE;
"%)"				return T_CLOSE;
"+="				return T_ADD_ASSIGN;
([-*/%&^|.]|"<<"|">>")=|"<<<"	return T_ASSIGN;
"||"				return T_OR;
"&&"				return T_AND;
[<>]=?|[=!]=			return T_COMPARE;
[=!]~				return T_MATCH;
"<<"|">>"|">>>"			return T_SHIFT;
"++"|"--"			return T_INCREMENT;
"->"				return T_ARROW;
[-+*/%&^|.!~?:=,;(){}\[\]]	return yytext[0];

{CURLY_QUOTE}(.*{CURLY_QUOTE})?	return MATCH_CURLY_QUOTES;
'([^'\n]*')?			return MATCH_SINGLE_QUOTES;
\xe2\x80[\x90-\x95]|\xe2\x88\x92	return MATCH_DASH;
[\xc0-\xff][\x80-\xbf]*|.	return MATCH_STRAY;

%%

struct lexer {
	const struct parse_options *options;
	struct arena *arena;
	token_vec *tokens;
	struct location here; /* of the current match; pasted text has its `$1`'s place */
	bool is_pasting;
	bool after_space;
	const char *documentation;
};

static void scan(struct lexer *lexer, const char *text, size_t length);

static const struct location *current_place(struct lexer *lexer)
{
	return arena_copy(lexer->arena, &lexer->here, sizeof(lexer->here));
}

static void add_token(struct lexer *lexer, int kind, const char *text, size_t length)
{
	VEC_PUSH(lexer->arena, lexer->tokens,
		 (struct token){
			 .kind = kind,
			 .is_word = kind >= T_NAME && kind <= T_WHILE,
			 .follows_space = lexer->after_space,
			 .text = text,
			 .length = length,
			 .location = current_place(lexer),
			 .documentation = lexer->documentation,
		 });
	lexer->after_space = false;
	lexer->documentation = NULL;
}

static void add_copy(struct lexer *lexer, int kind, const char *text, size_t length)
{
	char *copy = arena_alloc(lexer->arena, length + 1);

	add_token(lexer, kind, memcpy(copy, text, length), length);
}

static void add_bad(struct lexer *lexer, const char *message)
{
	add_token(lexer, T_BAD, message, 0);
}

static void add_string(struct lexer *lexer, const char *text, size_t length)
{
	struct buffer decoded = { .arena = lexer->arena };

	string_decode(&decoded, text + 1, length - 2);
	add_token(lexer, T_STRING, buffer_text(&decoded), decoded.length);
}

static void add_stray(struct lexer *lexer, const char *text, size_t length)
{
	unsigned char byte = text[0];

	if (length > 1 || (byte > ' ' && byte < 0x7f))
		add_bad(lexer, arena_printf(lexer->arena, "stray '%.4s' in the script", text));
	else
		add_bad(lexer, arena_printf(lexer->arena,
					    "stray byte 0x%02x; a script must be plain text", byte));
}

/* `rest` is what follows the number in the same word, and joins the pasted text. */
static const char *find_argument(struct lexer *lexer, const char *text, char **rest)
{
	const struct parse_options *options = lexer->options;
	unsigned long number = strtoul(text + 1, rest, 10);

	if (text[1] == '#') {
		++*rest;
		return arena_printf(lexer->arena, "%zu", options->arguments.count);
	}
	if (number < 1 || number > options->arguments.count)
		return NULL;
	if (options->arguments_used)
		options->arguments_used[number - 1] = true;
	return options->arguments.items[number - 1];
}

static void paste_argument(struct lexer *lexer, const char *text)
{
	char *rest;
	const char *value = find_argument(lexer, text, &rest);

	if (lexer->is_pasting) {
		add_bad(lexer, "a script argument cannot refer to another argument");
	} else if (!value) {
		add_bad(lexer, arena_printf(lexer->arena,
					    "there is no script argument %.*s: %zu given after the "
					    "script on the command line",
					    (int)(rest - text), text, lexer->options->arguments.count));
	} else if (text[0] == '@') {
		add_token(lexer, T_STRING, value, strlen(value));
	} else {
		value = arena_printf(lexer->arena, "%s%s", value, rest);
		lexer->is_pasting = true;
		scan(lexer, value, strlen(value));
		lexer->is_pasting = false;
	}
}

static void take_match(struct lexer *lexer, int match, const char *text, size_t length)
{
	switch (match) {
	case MATCH_OPEN_COMMENT:
		diag_warning(lexer->options->diag, current_place(lexer),
			     "this comment has no closing '*/'");
		break;
	case MATCH_COMMENT:
		if (length > 5 && text[2] == '*')
			lexer->documentation = arena_strndup(lexer->arena, text + 3, length - 5);
		lexer->after_space = true;
		break;
	case MATCH_SPACE:
		lexer->after_space = true;
		break;
	case MATCH_OPEN_STRING:
		add_bad(lexer, "this string has no closing quote on its line");
		break;
	case MATCH_OPEN_EMBEDDED:
		add_bad(lexer, "this embedded C has no closing '%}'");
		break;
	case MATCH_CURLY_QUOTES:
		add_bad(lexer, "typographic quotes cannot enclose a string; retype them as plain \"");
		break;
	case MATCH_SINGLE_QUOTES:
		add_bad(lexer, "strings take double quotes, and there are no character constants");
		break;
	case MATCH_DASH:
		add_bad(lexer, "this is a typographic dash; retype it as a plain -");
		break;
	case MATCH_STRAY:
		add_stray(lexer, text, length);
		break;
	case MATCH_ARGUMENT:
		paste_argument(lexer, text);
		break;
	case T_STRING:
		add_string(lexer, text, length);
		break;
	case T_EMBEDDED:
		add_copy(lexer, match, text + 2, length - 4);
		break;
	default:
		add_copy(lexer, match, text, length);
	}
}

static void advance(struct location *here, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		here->line += text[i] == '\n';
		here->column = text[i] == '\n' ? 1 : here->column + 1;
	}
}

static void scan(struct lexer *lexer, const char *text, size_t length)
{
	yyscan_t scanner;

	if (yylex_init(&scanner))
		abort();
	yy_scan_bytes(text, length, scanner);
	for (int match; lexer->tokens->count <= MAX_TOKENS && (match = yylex(scanner));) {
		const char *matched = yyget_text(scanner);
		size_t matched_length = yyget_leng(scanner);

		if (!lexer->is_pasting)
			lexer->here.length = matched_length;
		take_match(lexer, match, matched, matched_length);
		if (!lexer->is_pasting)
			advance(&lexer->here, matched, matched_length);
	}
	yylex_destroy(scanner);
}

bool tokenize(const struct parse_options *options, const struct source *source, token_vec *tokens)
{
	struct lexer lexer = {
		.options = options,
		.arena = options->diag->arena,
		.tokens = tokens,
		.here = { .source = source, .line = 1, .column = 1 },
	};

	scan(&lexer, source->text, source->length);
	if (tokens->count > MAX_TOKENS)
		return diag_error(options->diag, current_place(&lexer),
				  "the script is too long: the limit is %d tokens", MAX_TOKENS);

	/* Errors at the end are best shown just after the last thing written. */
	if (tokens->count) {
		lexer.here = *tokens->items[tokens->count - 1].location;
		lexer.here.column += lexer.here.length;
	}
	lexer.here.length = 1;
	add_token(&lexer, T_END, "", 0);
	return true;
}
