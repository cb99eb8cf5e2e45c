// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An I2C bus and a GPIO line that exist only in software. Writing to the parameter `exercise` uses
 * both, and allocates memory that stays allocated until the module is removed.
 */
#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/gpio/machine.h>
#include <linux/i2c.h>
#include <linux/module.h>
#include <linux/slab.h>

enum {
	SENSOR = 0x48,
	KEPT_SIZE = 3000,
};

static void *kept[10];
static int level;

static int toy_transfer(struct i2c_adapter *adapter, struct i2c_msg *messages, int count)
{
	if (messages[0].addr != SENSOR)
		return -ENXIO;
	for (int i = 0; i < count; i++)
		if (messages[i].flags & I2C_M_RD)
			memset(messages[i].buf, 0xab, messages[i].len);
	return count;
}

static u32 toy_functionality(struct i2c_adapter *adapter)
{
	return I2C_FUNC_I2C;
}

static const struct i2c_algorithm algorithm = { .master_xfer = toy_transfer,
						.functionality = toy_functionality };
static struct i2c_adapter bus = {
	.owner = THIS_MODULE, .name = "toy", .nr = 42, .algo = &algorithm
};

static int toy_get(struct gpio_chip *chip, unsigned offset)
{
	return level;
}

/* The kernel expects a status since Linux 6.17. */
typedef typeof(((struct gpio_chip *)NULL)->set(NULL, 0, 0)) set_result;

static set_result toy_set(struct gpio_chip *chip, unsigned offset, int value)
{
	level = value;
	return (set_result)0;
}

static struct gpio_chip chip = {
	.label = "toy", .base = -1, .ngpio = 1, .get = toy_get, .set = toy_set
};

static noinline void use_bus(void)
{
	u8 command[] = { 0x01, 0xf0 }, reply[3];
	struct i2c_msg messages[] = {
		{ .addr = SENSOR, .len = sizeof(command), .buf = command },
		{ .addr = SENSOR, .flags = I2C_M_RD, .len = sizeof(reply), .buf = reply },
	};

	i2c_transfer(&bus, messages, 2);
	messages[0].addr++;
	i2c_transfer(&bus, messages, 1);
}

static noinline void use_line(void)
{
	struct gpio_desc *line =
		gpiochip_request_own_desc(&chip, 0, "toy", GPIO_ACTIVE_HIGH, GPIOD_OUT_LOW);

	if (IS_ERR(line))
		return;
	gpiod_set_value(line, 1);
	gpiod_get_value(line);
	gpiochip_free_own_desc(line);
}

static noinline void keep_memory(void)
{
	for (int i = 0; i < ARRAY_SIZE(kept); i++) {
		kfree(kept[i]);
		kept[i] = kmalloc(KEPT_SIZE, GFP_KERNEL);
	}
}

static int exercise(const char *value, const struct kernel_param *parameter)
{
	use_bus();
	use_line();
	keep_memory();
	return 0;
}
module_param_call(exercise, exercise, NULL, NULL, 0200);

static int __init toy_start(void)
{
	int error = i2c_add_numbered_adapter(&bus);

	if (error)
		return error;
	error = gpiochip_add_data(&chip, NULL);
	if (error)
		i2c_del_adapter(&bus);
	return error;
}

static void __exit toy_stop(void)
{
	gpiochip_remove(&chip);
	i2c_del_adapter(&bus);
	for (int i = 0; i < ARRAY_SIZE(kept); i++)
		kfree(kept[i]);
}

module_init(toy_start);
module_exit(toy_stop);
MODULE_DESCRIPTION("A software I2C bus and GPIO line for tests");
MODULE_LICENSE("GPL");
