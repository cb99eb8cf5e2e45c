// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The driver of docs/tutorial.md. Reading /dev/meter gives a measurement, which is made on one of
 * four channels. It has a bug on purpose, which the tutorial finds.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

enum {
	CHANNELS = 4
};

static unsigned long busy_channels;

static noinline int claim_channel(void)
{
	for (int channel = 0; channel < CHANNELS; channel++)
		if (!test_and_set_bit(channel, &busy_channels))
			return channel;
	return -EBUSY;
}

static noinline void release_channel(int channel)
{
	clear_bit(channel, &busy_channels);
}

static ssize_t meter_read(struct file *file, char __user *buffer, size_t count, loff_t *position)
{
	int channel = claim_channel(), length;
	char reading[16];

	if (channel < 0)
		return channel;
	length = snprintf(reading, sizeof(reading), "%d mV\n", 3300 + channel);
	if (count < length)
		return -EINVAL;
	release_channel(channel);
	return simple_read_from_buffer(buffer, count, position, reading, length);
}

static const struct file_operations meter_operations = { .owner = THIS_MODULE, .read = meter_read };
static struct miscdevice meter = { .minor = MISC_DYNAMIC_MINOR,
				   .name = "meter",
				   .fops = &meter_operations };

module_misc_device(meter);
MODULE_DESCRIPTION("A voltmeter with a bug, for tap's tutorial");
MODULE_LICENSE("GPL");
