" SPDX-License-Identifier: GPL-2.0-or-later
" Colours for the SystemTap language, as tap reads it.
if exists('b:current_syntax')
  finish
endif

syntax include @stpC syntax/c.vim
unlet b:current_syntax

syntax keyword stpDeclaration global private
syntax keyword stpDeclaration function nextgroup=stpName skipwhite
syntax keyword stpDeclaration probe nextgroup=stpPoint skipwhite skipnl
syntax keyword stpStatement if else for foreach while in limit break continue next return delete try catch
syntax keyword stpType long string
syntax keyword stpPrint print println printf printd printdln print_char
syntax keyword stpPrint sprint sprintln sprintf sprintd sprintdln

syntax match stpName /\h\w*/ contained
" A point ends at its body, whose brace is the first that follows no dot.
syntax region stpPoint start=/[[:alpha:]_*]/ end=/\.\@1<!\ze{/ contained
      \ contains=stpString,stpNumber,stpComment,stpContext,stpOperator
" A member may have the name of a keyword.
syntax match stpMember /->\s*\h\w*/
syntax match stpContext /\$\$\?\w\+\$*\|\$#/
syntax match stpOperator /@\w\+\|@#/
syntax match stpConditional /%[(?:)]/
syntax match stpNumber /\<\(0[xX]\x\+\|\d\+\)\>/

syntax match stpEscape /\\\(\o\{1,3}\|x\x\+\|.\)/ contained
syntax match stpFormat /%[-#+ 0]*\(\d\+\|\*\)\?\(\.\(\d\+\|\*\)\)\?l*[bcdimMopsuxX%]/ contained
syntax region stpString start=/"/ skip=/\\./ end=/"/ oneline contains=stpEscape,stpFormat

syntax match stpComment /#.*\|\/\/.*/ contains=@Spell
syntax region stpComment start=/\/\*/ end=/\*\// contains=@Spell
syntax region stpEmbedded matchgroup=stpConditional start=/%{/ end=/%}/ keepend contains=@stpC
syntax sync fromstart

highlight default link stpDeclaration Keyword
highlight default link stpStatement Statement
highlight default link stpType Type
highlight default link stpPrint Function
highlight default link stpName Function
highlight default link stpPoint Structure
highlight default link stpContext Identifier
highlight default link stpOperator Macro
highlight default link stpConditional PreCondit
highlight default link stpNumber Number
highlight default link stpString String
highlight default link stpEscape SpecialChar
highlight default link stpFormat SpecialChar
highlight default link stpComment Comment

let b:current_syntax = 'stp'
