// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An SPI bus, a card slot, a clock, a regulator and a platform driver that exist only in software.
 * Writing to the parameter of one's name uses it.
 */
#include <linux/clk-provider.h>
#include <linux/clk.h>
#include <linux/mmc/host.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/regulator/consumer.h>
#include <linux/regulator/driver.h>
#include <linux/regulator/machine.h>
#include <linux/spi/spi.h>

#define ON_WRITE(name)                                                                \
	static int use_##name(void);                                                  \
	static int on_##name(const char *value, const struct kernel_param *parameter) \
	{                                                                             \
		return use_##name();                                                  \
	}                                                                             \
	module_param_call(name, on_##name, NULL, NULL, 0200);                         \
	static int use_##name(void)

static struct platform_device *board;

/* The device answers each byte with its complement, and fails a transfer of one byte. */
static int toy_transfer(struct spi_controller *bus, struct spi_device *device,
			struct spi_transfer *transfer)
{
	for (int i = 0; i < transfer->len; i++)
		((u8 *)transfer->rx_buf)[i] = ~((const u8 *)transfer->tx_buf)[i];
	return transfer->len == 1 ? -EIO : 0;
}

ON_WRITE(spi)
{
	static u8 sent[] = { 0x9f, 0x00, 0x5a }, received[3];
	struct spi_controller *bus = __spi_alloc_controller(&board->dev, 0, false);
	struct spi_device *device;

	bus->bus_num = 7;
	bus->num_chipselect = 1;
	bus->transfer_one = toy_transfer;
	if (spi_register_controller(bus))
		return -ENODEV;
	device = spi_new_device(
		bus, &(struct spi_board_info){ .modalias = "toy", .max_speed_hz = 500000 });
	for (int length = 3; device && length > 0; length -= 2)
		spi_sync_transfer(
			device,
			&(struct spi_transfer){ .tx_buf = sent, .rx_buf = received, .len = length },
			1);
	spi_unregister_controller(bus);
	return 0;
}

static int commands;
module_param(commands, int, 0400);

/* The slot is empty, so only a reset, which has no answer, succeeds. */
static void toy_request(struct mmc_host *host, struct mmc_request *request)
{
	commands++;
	for (ktime_t end = ktime_add_ms(ktime_get(), 2); ktime_before(ktime_get(), end);)
		cpu_relax();
	request->cmd->error = request->cmd->opcode ? -ETIMEDOUT : 0;
	request->cmd->retries = 0;
	mmc_request_done(host, request);
}

static void toy_set_ios(struct mmc_host *host, struct mmc_ios *settings)
{
}

ON_WRITE(mmc)
{
	static const struct mmc_host_ops operations = { .request = toy_request,
							.set_ios = toy_set_ios };
	struct mmc_host *host = mmc_alloc_host(0, &board->dev);

	host->ops = &operations;
	host->f_min = host->f_max = 400000;
	host->ocr_avail = MMC_VDD_32_33;
	if (mmc_add_host(host))
		return -ENODEV;
	flush_delayed_work(&host->detect);
	mmc_remove_host(host);
	mmc_free_host(host);
	return 0;
}

static unsigned long rate = 1000;

static unsigned long toy_rate(struct clk_hw *clock, unsigned long parent)
{
	return rate;
}

static int toy_allow_rate(struct clk_hw *clock, struct clk_rate_request *request)
{
	return 0;
}

static int toy_set_rate(struct clk_hw *clock, unsigned long wanted, unsigned long parent)
{
	rate = wanted;
	return 0;
}

ON_WRITE(clock)
{
	static const struct clk_ops operations = { .recalc_rate = toy_rate,
						   .determine_rate = toy_allow_rate,
						   .set_rate = toy_set_rate };
	static struct clk_hw clock;

	clock.init = &(struct clk_init_data){ .name = "toy-clock", .ops = &operations };
	if (clk_hw_register(&board->dev, &clock) || clk_prepare_enable(clock.clk))
		return -ENODEV;
	clk_set_rate(clock.clk, 24000000);
	clk_disable_unprepare(clock.clk);
	clk_hw_unregister(&clock);
	return 0;
}

static int is_on, step;

static int toy_switch(struct regulator_dev *supply)
{
	is_on = !is_on;
	return 0;
}

static int toy_is_on(struct regulator_dev *supply)
{
	return is_on;
}

static int toy_step(struct regulator_dev *supply)
{
	return step;
}

static int toy_set_step(struct regulator_dev *supply, unsigned wanted)
{
	step = wanted;
	return 0;
}

ON_WRITE(regulator)
{
	static const struct regulator_ops operations = {
		.enable = toy_switch,
		.disable = toy_switch,
		.is_enabled = toy_is_on,
		.list_voltage = regulator_list_voltage_linear,
		.get_voltage_sel = toy_step,
		.set_voltage_sel = toy_set_step,
	};
	static const struct regulator_desc description = {
		.name = "toy-supply",
		.ops = &operations,
		.owner = THIS_MODULE,
		.n_voltages = 16,
		.min_uV = 1800000,
		.uV_step = 100000,
	};
	static const struct regulator_init_data rules = {
		.constraints = { .min_uV = 1800000,
				 .max_uV = 3300000,
				 .valid_ops_mask =
					 REGULATOR_CHANGE_STATUS | REGULATOR_CHANGE_VOLTAGE },
	};
	struct regulator *supply;

	if (IS_ERR(devm_regulator_register(
		    &board->dev, &description,
		    &(struct regulator_config){ .dev = &board->dev, .init_data = &rules })))
		return -ENODEV;
	supply = regulator_get_optional(NULL, "toy-supply");
	if (IS_ERR(supply) || regulator_enable(supply))
		return -ENODEV;
	regulator_set_voltage(supply, 3300000, 3300000);
	regulator_disable(supply);
	regulator_put(supply);
	return 0;
}

static int toy_probe(struct platform_device *device)
{
	return device->id == 0 ? 0 : device->id == 1 ? -EPROBE_DEFER : -EIO;
}

ON_WRITE(driver)
{
	static struct platform_driver driver = { .probe = toy_probe, .driver.name = "toy-driver" };

	if (platform_driver_register(&driver))
		return -ENODEV;
	for (int id = 0; id < 3; id++)
		platform_device_unregister(
			platform_device_register_simple("toy-driver", id, NULL, 0));
	platform_driver_unregister(&driver);
	return 0;
}

static int __init toy_start(void)
{
	board = platform_device_register_simple("toy-board", -1, NULL, 0);
	return PTR_ERR_OR_ZERO(board);
}

module_init(toy_start);
MODULE_DESCRIPTION("Software devices of a board, for tests");
MODULE_LICENSE("GPL");
