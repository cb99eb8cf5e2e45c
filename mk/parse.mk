# SPDX-License-Identifier: GPL-2.0-or-later
# Diagnostics, syntax trees, the parser, the tapset library and regular expressions.
