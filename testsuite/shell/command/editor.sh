#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Neovim, as a real client, gets diagnostics, completion, hovers and definitions from the language
# server, and colours a script with our syntax file. Bad messages do not stop the server.
# needs: nvim
# program: fixed-calls.c
# shellcheck source=testsuite/lib.sh
. "$SRCDIR/testsuite/lib.sh"

mkdir 'a directory'
expect_status 0 env TAP_CACHE="${TAP_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tap}" XDG_CACHE_HOME="$PWD" XDG_STATE_HOME="$PWD" \
	nvim --headless --clean -n --cmd "set runtimepath^=$SRCDIR/packaging/vim" 'a directory/script.stp' \
	-c "luafile $SRCDIR/testsuite/tools/editor-session.lua" -c cquit
expect_match stdout '^all [0-9]+ answers are right$'

say() {
	printf 'Content-Length: %d\r\n\r\n%s' ${#1} "$1"
}
{
	say '{"id": 1, "method": '
	say '{"id": 2, "method": "no/such"}'
	say '{"id": 3, "method": "textDocument/hover", "params": {"textDocument": {"uri": "file:///closed"}}}'
	say '{"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "a%", "text": "\ufeffprobe\r\n/*"}}}'
	say '{"id": 4, "method": "textDocument/completion", "params": {"textDocument": {"uri": "a%"}, "position": {"line": 99, "character": -1}}}'
	say '{"id": 5, "method": "shutdown"}'
	say '{"method": "exit"}'
} >messages
expect_status 0 tap --vm="$KERNEL" --language-server <messages
for answer in '"id":null,"error":\{"code":-32700' '"id":2,"error":\{"code":-32601' '"id":3,"error":\{"code":-32602' \
	'"result":\[\],"id":4' '"result":null,"id":5'; do
	expect_match stdout "$answer"
done
expect_status 1 tap --vm="$KERNEL" --language-server </dev/null
