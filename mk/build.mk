# SPDX-License-Identifier: GPL-2.0-or-later
# Targets and the building of modules.
