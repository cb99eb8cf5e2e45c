# SPDX-License-Identifier: GPL-2.0-or-later
# ELF, DWARF and BTF, and the user-space providers.
