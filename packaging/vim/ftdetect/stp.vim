" SPDX-License-Identifier: GPL-2.0-or-later
" Vim takes *.stp for an SQL stored procedure. It uses the same name of a file type for that.
autocmd BufRead,BufNewFile *.stp,*.stpm setlocal filetype=stp commentstring=#\ %s
