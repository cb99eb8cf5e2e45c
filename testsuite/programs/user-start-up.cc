// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts as applications do: a constructor runs before main, a setting is missing, and it waits. */
#include <fstream>
#include <stdexcept>
#include <unistd.h>

#define KEEP __attribute__((noipa))

namespace app
{
KEEP void read_settings(const char *path)
{
	if (!std::ifstream(path))
		throw std::runtime_error(path);
}

KEEP bool configure()
{
	try {
		read_settings("/no/such/settings");
	} catch (const std::exception &) {
		read_settings("/proc/version");
	}
	return true;
}

KEEP void await_device()
{
	usleep(20000);
}
} // namespace app

static const bool is_configured = app::configure();

int main()
{
	app::await_device();
	return !is_configured;
}
