// SPDX-License-Identifier: GPL-2.0-or-later
/* Classes whose members, names and ways of being passed are easily mistaken. */
#include <memory>

#define KEEP __attribute__((noipa))

volatile long sink;

struct Tool {
	int weight = 1, handle = 2;
};
struct Saw : Tool {
	int weight = 3;
	static int made;
	static constexpr int teeth = 48;
};
int Saw::made = 4;

struct Part {
	long serial = 5, size = 6;
};
struct Motor : virtual Part {
	long size = 7, volts = 8;
};
struct Blade : virtual Part {
	long volts = 9;
};
struct Mower : Blade, Motor {
};

namespace north
{
struct Gate {
	long open = 10, width = 11;
} gate;
int level = 12;
KEEP void visit()
{
	sink = level;
}
} // namespace north

namespace south
{
inline namespace v2
{
struct Gate {
	long width = 13, open = 14;
} gate;
} // namespace v2
int level = 15;
} // namespace south

enum class Mode : signed char {
	off = -1,
	on = 1
};
struct Label {
	char unit[2], text[4];
	Mode mode, odd_mode;
	float scale;
} label = { { 'k', 'g' }, "net", Mode::off, static_cast<Mode>(7), 0.25F };

KEEP void look(Saw *saw, Mower *mower, Blade *blade, void *first, void *second, Label *shown)
{
	sink = saw && mower && blade && first && second && shown;
}

KEEP std::unique_ptr<int> own(int start)
{
	return std::make_unique<int>(start);
}

template <class Action, class... Rest> KEEP void apply(Action action, int times, Rest... rest)
{
	sink = times + (rest + ...);
	action();
}

int main()
{
	Saw saw;
	Mower mower;

	look(&saw, &mower, &mower, &north::gate, &south::gate, &label);
	north::visit();
	sink = *own(16);
	apply([] { sink = 0; }, 17, 1, 2);
}
