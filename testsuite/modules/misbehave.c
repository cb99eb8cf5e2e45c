// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a guest's kernel chatter, warn, oops or hang when it is loaded. */
#include <linux/module.h>
#include <linux/stop_machine.h>

static char *how = "";
module_param(how, charp, 0);

static int spin(void *unused)
{
	for (;;)
		cpu_relax();
	return 0;
}

static int __init misbehave(void)
{
	pr_err("chatter\n");
	WARN_ON(strcmp(how, "warn") == 0);
	BUG_ON(strcmp(how, "oops") == 0);
	if (strcmp(how, "hang") == 0)
		stop_machine(spin, NULL, NULL);
	return 0;
}

module_init(misbehave);
MODULE_DESCRIPTION("Faults on demand");
MODULE_LICENSE("GPL");
