# SPDX-License-Identifier: GPL-2.0-or-later
# Elaboration and analysis.

libtap_a_SOURCES += \
	translator/elaborate/assemble.c \
	translator/elaborate/check.c \
	translator/elaborate/confinement.c \
	translator/elaborate/constant.c \
	translator/elaborate/context.c \
	translator/elaborate/defined.c \
	translator/elaborate/designate.c translator/elaborate/designate.h \
	translator/elaborate/display.c \
	translator/elaborate/either.c \
	translator/elaborate/elaborate.c translator/elaborate/elaborate.h \
	translator/elaborate/elaboration.h \
	translator/elaborate/field_names.c \
	translator/elaborate/handlers.c \
	translator/elaborate/listing.c \
	translator/elaborate/lookup.c \
	translator/elaborate/match.c \
	translator/elaborate/member.c \
	translator/elaborate/names.c \
	translator/elaborate/object.c translator/elaborate/object.h \
	translator/elaborate/point_tree.c translator/elaborate/point_tree.h \
	translator/elaborate/pretty.c \
	translator/elaborate/prune.c \
	translator/elaborate/reach.c translator/elaborate/reach.h \
	translator/elaborate/types.c \
	translator/elaborate/usage.c \
	translator/elaborate/values.c \
	translator/analyse/analysis.c translator/analyse/analysis.h translator/analyse/arming.c \
	translator/analyse/call_graph.c \
	translator/analyse/effects.c \
	translator/analyse/embedded.c \
	translator/analyse/limits.c translator/analyse/limits.h \
	translator/analyse/locks.c \
	translator/analyse/nodes.c \
	translator/analyse/steps.h
