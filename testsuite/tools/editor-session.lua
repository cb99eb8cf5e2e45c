-- SPDX-License-Identifier: GPL-2.0-or-later
-- What shell/command/editor.sh has Neovim do. In a script, | marks the cursor.
local checked = 0

local function check(holds, what, got)
  assert(holds, what .. ', but got ' .. vim.inspect(got):sub(1, 1500))
  checked = checked + 1
end

local published
local client = vim.lsp.get_client_by_id(vim.lsp.start_client({
  cmd = { 'tap', '--vm=' .. vim.env.KERNEL, '--no-dwarf', '--language-server' },
  flags = { debounce_text_changes = 0 },
  handlers = { ['textDocument/publishDiagnostics'] = function(_, result) published = result.diagnostics end },
}))
vim.lsp.buf_attach_client(0, client.id)
assert(vim.wait(200000, function() return published end, 5), 'the server does not start')

-- Returns the cursor's position.
local function type_in(text)
  local before = vim.split(text:match('^[^|]*'), '\n')
  local line = before[#before]
  published = nil
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split((text:gsub('|', '')), '\n'))
  assert(vim.wait(200000, function() return published end, 5), 'nothing is published')
  return { line = #before - 1, character = select(2, vim.str_utfindex(line)) }
end

local function ask(method, text)
  local parameters = { position = type_in(text), textDocument = { uri = vim.uri_from_bufnr(0) } }
  local answer = client.request_sync('textDocument/' .. method, parameters, 200000, 0)
  assert(answer and not answer.err, vim.inspect(answer))
  return answer.result
end

local function flags(text, message)
  local position = type_in(text)
  check(#published > 0 and vim.deep_equal(published[1].range.start, position) and published[1].message:find(message, 1, true),
        text .. ' should say ' .. message, published)
end

local function offers(text, wanted, unwanted)
  local result = ask('completion', text)
  local labels = vim.tbl_map(function(item) return item.label end, result.items or result)
  check((not wanted or vim.tbl_contains(labels, wanted)) and not vim.tbl_contains(labels, unwanted or ''),
        text .. ' should offer ' .. (wanted or 'nothing'), labels)
end

local function explains(text, words)
  local result = ask('hover', text)
  check(result and result.contents.value:find(words, 1, true), text .. ' should show ' .. words, result)
end

-- The place must be where the name stands in that file.
local function leads_to(text, file, name)
  local place = ask('definition', text)[1] or { uri = '' }
  check(vim.endswith(place.uri, file), text .. ' should lead to ' .. file, place)
  local buffer = vim.uri_to_bufnr(place.uri)
  vim.fn.bufload(buffer)
  local line = vim.api.nvim_buf_get_lines(buffer, place.range.start.line, place.range.start.line + 1, true)[1]
  check(vim.startswith(line:sub(place.range.start.character + 1), name), name .. ' should be there', line)
end

flags('probe begin {\n\tprintln("é😀", |exename())\n}', "did you mean 'execname'")
flags('probe begin { if (1 |}', 'expected')
flags('probe kernel.function("vfs_read").call { println($file->|f_flag) }', "no member 'f_flag'")
type_in('probe begin { println(execname()) }')
check(#published == 0, 'a good script should have no message', published)

offers('pro|', 'probe')
offers('probe sched|', 'scheduler', 'syscall')
offers('probe begin, syscall.opena|', 'openat', 'read')
offers('probe nfs.proc.|', 'lookup')
offers('probe mine.own = begin {}\nprobe mine.|', 'own')
offers('probe kernel.function("vfs_rea|', 'vfs_read', 'vfs_write')
offers('probe kernel.function("vfs_read").|', 'return')
offers('probe kernel.trace("sched:sched_sw|") {}', 'sched_switch')
offers('probe module("fa|', 'fat')
offers('probe module("fat").function("fat_get|', 'fat_getattr')
offers('probe begin { execn| }', 'execname', 'pid')
offers('function twice(n) { return 2 * n }\nglobal total\nprobe begin { x = (tw|', 'twice')
offers('probe begin { to|\nglobal total', 'total')
offers('probe begin { @hi| }', '@hist_log')
offers('probe syscall.openat { println(fil|', 'filename')
offers('probe kernel.function("vfs_read") { x = $|', '$count', '$prev')
offers('probe kernel.trace("sched_switch") {\n\tif ($prev->mm->pg|', 'pgd', 'pid')
offers('probe kernel.function("vfs_read") { f = $file; println(f->f_fl|, 1) }', 'f_flags')
offers('probe begin { @cast(0, "struct inode")->| }', 'i_ino')
offers('probe kernel.function("vfs_read") { for (i = 1 ? $file->f_fl|\nprobe begin { broken( }', 'f_flags')
offers('function f(alpha) { beta = 1; return al| }', 'alpha', 'al')
offers('probe process("./prog").function("mai|', 'main')
offers('probe begin { # execn|', nil, 'execname')
offers('probe begin { println("execn|") }', nil, 'execname')

explains('probe begin { println(exec|name()) }', 'function execname:string()')
explains('probe tcp.send|msg { }', 'Sending begins')
explains('probe kernel.function("vfs_read") { println($fi|le) }', '$file:struct file*')
explains('probe syscall.openat { println(file|name) }', 'filename:string')
explains('probe syscall.open|at { }', 'filename:string')
explains('/** Twice as much. */\nfunction twice(n) { return 2 * n }\nprobe begin { x = tw|ice(', 'Twice as much.')

leads_to('probe begin { println(exec|name()) }', 'tapsets/core/context.stp', 'execname')
leads_to('probe vfs.re|ad { }', 'tapsets/fs/vfs.stp', 'vfs.read')
leads_to('global a, total\nprobe begin { to|tal++ }', 'directory/script.stp', 'total')
leads_to('function f(a, beta) {\n\treturn be|ta }', 'directory/script.stp', 'beta)')
leads_to('@define two %( 2 %)\nprobe begin { println(@t|wo) }', 'directory/script.stp', 'two')

type_in('probe kernel.function("f") { if ($p->next) printf("%d", @count(s)) } # note')
vim.cmd('syntax on')
for column, group in pairs({ [1] = 'stpDeclaration', [7] = 'stpPoint', [24] = 'stpString', [30] = 'stpStatement',
                             [34] = 'stpContext', [39] = 'stpMember', [53] = 'stpFormat', [58] = 'stpOperator', [73] = 'stpComment' }) do
  local found = vim.fn.synIDattr(vim.fn.synID(1, column, 1), 'name')
  check(found == group, 'column ' .. column .. ' should be ' .. group, found)
end

io.stdout:write('all ' .. checked .. ' answers are right\n')
vim.cmd('qall!')
