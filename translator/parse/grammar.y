/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The script language. Newlines mean nothing and semicolons are optional, so a construct ends only
 * when the next token cannot extend it. Every conflict is of that kind: the rules marked GREEDY
 * yield to a shift.
 */
%require "3.6"
%define api.pure full
%define api.prefix {grammar_}
%define parse.error custom
%define parse.lac full
%param {struct parser *p}
%expect 0

%code requires {
#include "parse/parser.h"
}

/* The parser counts errors, which newer compilers find unused. */
%initial-action { (void)yynerrs; }

%code {
/* One level of a tree takes up to ten entries. */
#define YYMAXDEPTH (10 * MAX_TREE_DEPTH)

#define AT(token) maker_at(p, token)
#define LEAF(token, kind) node_new(AT(token), kind, 0, NULL)
#define LIST(token, kind, list) node_new(AT(token), kind, (list).count, (list).items)
#define NO_NODES ((node_vec){ 0 })

static int yylex(YYSTYPE *value, struct parser *p)
{
	return parser_next_terminal(p, &value->token);
}

/* Bison reports here only that its stack is full. */
static void yyerror(struct parser *p, const char *message UNUSED)
{
	diag_error(p->diag, p->current->location,
		   "the script nests too deeply: the limit is %d levels", MAX_TREE_DEPTH);
}
}

%union {
	const struct token *token;
	struct node *node;
	node_vec nodes;
	point_vec points;
	struct variable *variable;
	variable_vec variables;
	struct function *function;
	enum value_type type;
	struct marked_name marked;
	struct loop_head loop;
	struct alias_head alias;
	bool flag;
}

%token T_END 0 "the end of the file"

/* Words, from T_NAME to T_WHILE. */
%token <token>
	T_NAME "a name" T_PRINT T_CONTEXT T_DOLLARS
	T_BREAK T_CATCH "'catch'" T_CONTINUE T_DELETE T_ELSE T_FOR T_FOREACH
	T_FUNCTION "'function'" T_GLOBAL "'global'" T_IF "'if'" T_IN "'in'" T_LIMIT "'limit'"
	T_LONG_TYPE "'long'" T_NEXT T_PRIVATE T_PROBE "'probe'" T_RETURN T_STRING_TYPE "'string'"
	T_TRY T_WHILE

%token <token>
	T_NUMBER "a number" T_STRING "a string" T_EMBEDDED T_AT
	T_ADD_ASSIGN T_ASSIGN T_OR T_AND T_COMPARE T_MATCH T_SHIFT T_INCREMENT T_ARROW
	'+' '-' '*' '/' '%' '&' '^' '|' '.' '!' '~' '?' '=' ';' '(' '[' '{'

/* Told from their context by terminal.c. */
%token <token> T_COMPONENT "a probe point" T_MEMBER "the name of a member"
%token <token> T_HISTOGRAM T_RETURN_NOTHING

/* No rule accepts these. */
%token T_OPEN T_THEN T_OTHERWISE T_CLOSE T_BAD

%precedence GREEDY
%precedence ';' '+' '-' '&' '(' '[' T_INCREMENT T_DOLLARS T_ELSE

%type <token> name function_name mark sort_mark alias_sign assignment_sign unary_sign product_sign
%type <node> literal size initial block statement simple_statement foreach_head slice limit message
%type <node> expression optional_expression ternary or and bit_or bit_xor bit_and membership
%type <node> comparison ordering shift concatenation sum product unary increment address postfix primary
%type <node> histogram indexable key subscript wildcard condition epilogue
%type <nodes> statements arguments expressions keys subscripts
%type <points> points point path piece
%type <variable> global
%type <variables> globals
%type <function> function signature function_start parameters
%type <type> type
%type <marked> marked_name order
%type <loop> loop_variables loop_keys loop_key_list
%type <alias> alias_head
%type <flag> wraps

%%

file
	: %empty
	| file declaration
	| file global_declaration
	| file global_declaration ';'
	;

declaration
	: T_PROBE points block			{ declare_probe(p, $1, (struct alias_head){ 0 }, $2, $3, NULL); }
	| T_PROBE alias_head points block epilogue	{ declare_probe(p, $1, $2, $3, $4, $5); }
	| T_FUNCTION function			{ declare_function(p, $1, $2); }
	| T_PRIVATE T_FUNCTION function		{ declare_function(p, $1, $3); }
	| T_EMBEDDED				{ VEC_PUSH(p->arena, &p->script->embedded, make_embedded(p, $1)); }
	;

name	: T_NAME | T_PRINT | T_CONTEXT ;

literal
	: T_NUMBER				{ $$ = make_number(p, NULL, $1); }
	| '-' T_NUMBER				{ $$ = make_number(p, $1, $2); }
	| T_STRING				{ $$ = node_string(AT($1), $1->text); }
	;

/* Globals */

global_declaration
	: T_GLOBAL globals			{ declare_globals(p, $2, false); }
	| T_PRIVATE globals			{ declare_globals(p, $2, true); }
	| T_PRIVATE T_GLOBAL globals		{ declare_globals(p, $3, true); }
	;

globals
	: global				{ $$ = (variable_vec){ 0 }; VEC_PUSH(p->arena, &$$, $1); }
	| globals ',' global			{ $$ = $1; VEC_PUSH(p->arena, &$$, $3); }
	;

global	: name wraps size initial		{ $$ = make_global(p, $1, $2, $3, $4); } ;
wraps	: %empty { $$ = false; }		| '%' { $$ = true; } ;
size	: %empty { $$ = NULL; }			| '[' literal ']' { $$ = $2; } ;
initial	: %empty { $$ = NULL; }			| '=' literal { $$ = $2; } ;

/* Functions */

function
	: signature block			{ $$ = $1; $$->body = $2; }
	| signature T_EMBEDDED			{ $$ = $1; $$->body = make_embedded(p, $2); }
	| signature '=' T_NAME '(' arguments ')'	{ $$ = $1; set_builtin(p, $$, $3, $5); }
	;

signature
	: parameters ')'
	| parameters ')' ':' literal		{ $$ = $1; set_priority(p, $$, $4); }
	;

parameters
	: function_start
	| function_start name type		{ $$ = $1; add_parameter(p, $$, $2, $3); }
	;

function_start
	: function_name type '('		{ $$ = make_function(p, $1, $2); }
	| function_start name type ','		{ $$ = $1; add_parameter(p, $$, $2, $3); }
	;

function_name : name | T_LONG_TYPE | T_STRING_TYPE ;

type
	: %empty				{ $$ = TYPE_UNKNOWN; }
	| ':' T_LONG_TYPE			{ $$ = TYPE_LONG; }
	| ':' T_STRING_TYPE			{ $$ = TYPE_STRING; }
	;

/* Probe points. Braces make one point into several, so every piece is a list. */

alias_head
	: points alias_sign			{ $$ = alias_add_name(p, (struct alias_head){ 0 }, $1, $2); }
	| alias_head points alias_sign		{ $$ = alias_add_name(p, $1, $2, $3); }
	;

alias_sign : '=' | T_ADD_ASSIGN ;
epilogue : %empty { $$ = NULL; }		| ',' block { $$ = $2; } ;

points	: point | points ',' point		{ $$ = points_add(p, $1, $3); } ;
point	: path mark condition			{ $$ = points_qualify(p, $1, $2, $3); } ;
mark	: %empty { $$ = NULL; }			| '?' | '!' ;
condition : %empty { $$ = NULL; }		| T_IF '(' expression ')' { $$ = $3; } ;
path	: piece | path '.' piece		{ $$ = points_join(p, $1, $2, $3); } ;

piece
	: T_COMPONENT				{ $$ = make_component(p, $1, NULL); }
	| T_COMPONENT '(' literal ')'		{ $$ = make_component(p, $1, $3); }
	| '{' points '}'			{ $$ = $2; }
	;

/* Statements */

block	: '{' statements '}'			{ $$ = LIST($1, NODE_BLOCK, $2); } ;

statements
	: %empty				{ $$ = NO_NODES; }
	| statements statement			{ $$ = $2->kind == NODE_BLOCK && !$2->count ? $1 : list_add(p, $1, $2); }
	| statements error			{
							if (!parser_skip_statement(p, $<token>0))
								YYABORT;
							yyclearin;
							yyerrok;
						}
	;

statement
	: block
	| ';'					{ $$ = LEAF($1, NODE_BLOCK); }
	| simple_statement %prec GREEDY
	| simple_statement ';'
	| T_IF '(' expression ')' statement %prec GREEDY
						{ $$ = NODE_MAKE(AT($1), NODE_IF, $3, $5, NULL); }
	| T_IF '(' expression ')' statement T_ELSE statement
						{ $$ = NODE_MAKE(AT($1), NODE_IF, $3, $5, $7); }
	| T_WHILE '(' expression ')' statement	{ $$ = make_for(p, $1, NULL, $3, NULL, $5); }
	| T_FOR '(' optional_expression ';' optional_expression ';' optional_expression ')' statement
						{ $$ = make_for(p, $1, $3, $5, $7, $9); }
	| foreach_head statement		{ $$ = $1; $$->kids[FOREACH_BODY] = $2; }
	| T_TRY block T_CATCH message block	{ $$ = NODE_MAKE(AT($1), NODE_TRY, $2, $4, $5); }
	;

simple_statement
	: expression
	| T_RETURN expression			{ $$ = make_return(p, $1, $2); }
	| T_RETURN_NOTHING			{ $$ = NODE_MAKE(AT($1), NODE_RETURN, NULL); }
	| T_DELETE expression			{ $$ = NODE_MAKE(AT($1), NODE_DELETE, $2); }
	| T_BREAK				{ $$ = LEAF($1, NODE_BREAK); }
	| T_CONTINUE				{ $$ = LEAF($1, NODE_CONTINUE); }
	| T_NEXT				{ $$ = LEAF($1, NODE_NEXT); }
	;

message	: %empty { $$ = NULL; }			| '(' name ')' { $$ = make_name(p, $2); } ;
optional_expression : %empty { $$ = NULL; }	| expression ;

foreach_head
	: T_FOREACH '(' loop_variables T_IN indexable slice order limit ')'
						{
							$$ = make_foreach(p, $1, $3, $5, $7);
							$$->kids[FOREACH_SLICE] = $6;
							$$->kids[FOREACH_LIMIT] = $8;
						}
	;

loop_variables
	: loop_keys
	| marked_name '=' loop_keys		{ $$ = loop_set_value(p, $3, $1); }
	;

loop_keys
	: marked_name				{ $$ = loop_add_key(p, (struct loop_head){ 0 }, $1); }
	| '[' loop_key_list ']'			{ $$ = $2; }
	;

loop_key_list
	: marked_name				{ $$ = loop_add_key(p, (struct loop_head){ 0 }, $1); }
	| loop_key_list ',' marked_name		{ $$ = loop_add_key(p, $1, $3); }
	;

marked_name
	: name					{ $$ = (struct marked_name){ $1, NULL }; }
	| name sort_mark			{ $$ = (struct marked_name){ $1, $2 }; }
	;

order
	: %empty				{ $$ = (struct marked_name){ NULL, NULL }; }
	| sort_mark				{ $$ = (struct marked_name){ NULL, $1 }; }
	| T_AT sort_mark			{ $$ = (struct marked_name){ $1, $2 }; }
	;

sort_mark : '+' | '-' ;
slice	: %empty { $$ = NULL; }			| '[' subscripts ']' { $$ = LIST($1, NODE_LIST, $2); } ;
limit	: %empty { $$ = NULL; }			| T_LIMIT expression { $$ = $2; } ;

/* Expressions, loosest first */

expression
	: ternary
	| ternary assignment_sign expression	{ $$ = make_assign(p, $1, $2, $3); }
	;

assignment_sign : '=' | T_ADD_ASSIGN | T_ASSIGN ;

ternary	: or | or '?' expression ':' ternary	{ $$ = NODE_MAKE(AT($2), NODE_TERNARY, $1, $3, $5); } ;
or	: and | or T_OR and			{ $$ = make_binary(p, $1, $2, $3); } ;
and	: bit_or | and T_AND bit_or		{ $$ = make_binary(p, $1, $2, $3); } ;
bit_or	: bit_xor | bit_or '|' bit_xor		{ $$ = make_binary(p, $1, $2, $3); } ;

bit_xor
	: bit_and %prec GREEDY
	| bit_xor '^' bit_and %prec GREEDY	{ $$ = make_binary(p, $1, $2, $3); }
	;

bit_and	: membership | bit_and '&' membership	{ $$ = make_binary(p, $1, $2, $3); } ;

membership
	: comparison
	| comparison T_IN indexable		{ $$ = make_in(p, list_add(p, NO_NODES, $1), $2, $3); }
	| '[' keys ']' T_IN indexable		{ $$ = make_in(p, $2, $4, $5); }
	| '[' keys ']'				{ $$ = make_bracketed(p, $1, $2); }
	;

indexable : name { $$ = make_name(p, $1); }	| histogram ;
wildcard : '*'					{ $$ = LEAF($1, NODE_WILDCARD); } ;
key	: comparison | wildcard ;

keys
	: key					{ $$ = list_add(p, NO_NODES, $1); }
	| keys ',' key				{ $$ = list_add(p, $1, $3); }
	;

comparison
	: ordering
	| shift T_MATCH T_STRING		{ $$ = make_match(p, $1, $2, $3); }
	;

ordering
	: shift
	| ordering T_COMPARE shift		{ $$ = make_binary(p, $1, $2, $3); }
	;

shift	: concatenation | shift T_SHIFT concatenation	{ $$ = make_binary(p, $1, $2, $3); } ;

concatenation
	: sum %prec GREEDY
	| concatenation '.' sum %prec GREEDY	{ $$ = make_binary(p, $1, $2, $3); }
	;

sum
	: product
	| sum '+' product			{ $$ = make_binary(p, $1, $2, $3); }
	| sum '-' product			{ $$ = make_binary(p, $1, $2, $3); }
	;

product	: unary | product product_sign unary	{ $$ = make_binary(p, $1, $2, $3); } ;
product_sign : '*' | '/' | '%' ;
unary	: increment | unary_sign unary		{ $$ = make_unary(p, $1, $2); } ;
unary_sign : '+' | '-' | '!' | '~' ;

increment
	: address %prec GREEDY
	| T_INCREMENT address			{ $$ = make_increment(p, $1, $2, true); }
	| address T_INCREMENT			{ $$ = make_increment(p, $2, $1, false); }
	;

address
	: postfix %prec GREEDY
	| '&' postfix %prec GREEDY		{ $$ = NODE_MAKE(AT($1), NODE_ADDRESS, $2); }
	;

postfix
	: primary
	| postfix T_ARROW T_MEMBER		{ $$ = make_member(p, $1, $3); }
	| postfix '[' subscripts ']'		{ $$ = make_element(p, $1, $2, $3); }
	| postfix T_DOLLARS			{ $$ = make_pretty(p, $1, $2); }
	;

primary
	: T_NUMBER				{ $$ = make_number(p, NULL, $1); }
	| T_STRING				{ $$ = node_string(AT($1), $1->text); }
	| T_EMBEDDED				{ $$ = make_embedded(p, $1); }
	| T_NAME %prec GREEDY			{ $$ = make_name(p, $1); }
	| T_CONTEXT				{ $$ = make_context(p, $1); }
	| T_DOLLARS				{ $$ = make_context(p, $1); }
	| '(' expression ')'			{ $$ = $2; }
	| T_NAME '(' arguments ')'		{ $$ = make_call(p, $1, $3); }
	| T_PRINT '(' arguments ')'		{ $$ = make_print(p, $1, $3); }
	| T_PRINT '(' histogram ')'		{ $$ = make_print(p, $1, list_add(p, NO_NODES, $3)); }
	| T_AT '(' arguments ')'		{ $$ = make_at(p, $1, $3); }
	| histogram '[' subscripts ']'		{ $$ = make_element(p, $1, $2, $3); }
	;

histogram : T_HISTOGRAM '(' arguments ')'	{ $$ = make_at(p, $1, $3); } ;
arguments : %empty { $$ = NO_NODES; }		| expressions ;

expressions
	: expression				{ $$ = list_add(p, NO_NODES, $1); }
	| expressions ',' expression		{ $$ = list_add(p, $1, $3); }
	;

subscript : expression | wildcard ;

subscripts
	: subscript				{ $$ = list_add(p, NO_NODES, $1); }
	| subscripts ',' subscript		{ $$ = list_add(p, $1, $3); }
	;

%%

static int yyreport_syntax_error(const yypcontext_t *context, struct parser *p)
{
	yysymbol_kind_t symbols[YYNTOKENS];
	int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
	string_vec expected = { 0 };

	for (int i = 0; i < count; i++)
		VEC_PUSH(p->arena, &expected, yysymbol_name(symbols[i]));
	parser_report_syntax(p, &expected);
	return 0;
}
