# SPDX-License-Identifier: GPL-2.0-or-later
# Launchers and tap-prep.
