// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes known frames into tap devices: "near" and "far", between which the guest routes, and
 * "port0" and "port1" of the bridge "br0". The kernel handles a frame before write() returns.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NEAR_MAC 0x020000000001
#define BRIDGE_MAC 0x0200000000b0
#define PEER_MAC 0x02a1b2c3d4e5
#define BROADCAST 0xffffffffffff
#define EXPERIMENTAL 0x88b5

static const char configuration[] =
	"set -e; cd /proc/sys/net\n"
	"echo 1 >ipv4/ip_forward; echo 1 >ipv6/conf/all/forwarding\n"
	"echo 0 >ipv6/conf/near/accept_dad\n"
	"ip link set near address 02:00:00:00:00:01 up; ip link set far arp off up\n"
	"ip addr add 10.1.0.1/24 dev near; ip addr add fd00:1::1/64 dev near\n"
	"ip addr add 10.2.0.1/24 dev far; ip addr add fd00:2::1/64 dev far\n"
	"ip link add br0 type bridge; ip link set br0 address 02:00:00:00:00:b0 up\n"
	"for port in port0 port1; do\n"
	"	ip link set $port master br0; ip link set $port up\n"
	"	until grep -qx 3 /sys/class/net/$port/brport/state; do usleep 10000; done\n"
	"done\n"
	"for net in 1 2; do\n"
	"	until grep -q ^fd00000${net}0*1.80 /proc/net/ipv6_route; do usleep 10000; done\n"
	"done\n";

static unsigned char frame[200];
static size_t length;

static void put(uint64_t value, unsigned size)
{
	while (size--)
		frame[length++] = value >> (8 * size);
}

static void put_address(int family, const char *text)
{
	inet_pton(family, text, frame + length);
	length += family == AF_INET ? 4 : 16;
}

static void start_frame(uint64_t destination, unsigned type)
{
	length = 0;
	put(destination, 6);
	put(PEER_MAC, 6);
	put(type, 2);
}

static void deliver(int device)
{
	if (write(device, frame, length) != (ssize_t)length)
		err(1, "write");
}

static void start_ipv6(const char *destination, int protocol, unsigned payload)
{
	start_frame(NEAR_MAC, 0x86dd);
	put(0x60000000, 4);
	put(payload, 2);
	put(protocol, 1);
	put(64, 1);
	put_address(AF_INET6, "fd00:1::abcd");
	put_address(AF_INET6, destination);
}

/* It has a word of options, so that the ports are not in their usual place. */
static void start_ipv4(unsigned fragment_offset, unsigned payload)
{
	uint32_t sum = 0;

	start_frame(NEAR_MAC, 0x0800);
	put(0x4600, 2);
	put(24 + payload, 2);
	put(fragment_offset, 4);
	put(64, 1);
	put(IPPROTO_UDP, 1);
	put(0, 2);
	put_address(AF_INET, "10.1.0.200");
	put_address(AF_INET, "10.2.0.201");
	put(0x01010101, 4);
	for (size_t i = 14; i < length; i += 2)
		sum += frame[i] << 8 | frame[i + 1];
	sum = ~(sum + (sum >> 16));
	frame[24] = sum >> 8;
	frame[25] = sum;
}

static void put_udp(unsigned port)
{
	put(40001, 2);
	put(port, 2);
	put(8, 2);
	put(0, 2);
}

static void send_ip(int near)
{
	struct sockaddr_in6 to = { .sin6_family = AF_INET6, .sin6_port = htons(7004) };
	struct sockaddr_in6 from = { .sin6_family = AF_INET6, .sin6_port = htons(40002) };
	int sender = socket(AF_INET6, SOCK_DGRAM, 0);

	/* One for each flag from FIN to URG. Their checksums are wrong, so none is answered. */
	for (unsigned bit = 0; bit < 6; bit++) {
		start_ipv6("fd00:1::1", IPPROTO_TCP, 20);
		put(40000, 2);
		put(7100 + bit, 2);
		put(0, 8);
		put(0x5000 | 1 << bit, 2);
		put(0, 6);
		deliver(near);
	}
	for (unsigned port = 7002; port <= 7003; port++) {
		start_ipv6("fd00:2::ef", IPPROTO_UDP, 8);
		put_udp(port);
		deliver(near);
	}
	inet_pton(AF_INET6, "fd00:2::ef", &to.sin6_addr);
	if (bind(sender, (struct sockaddr *)&from, sizeof(from)) ||
	    sendto(sender, "hello", 5, 0, (struct sockaddr *)&to, sizeof(to)) < 0)
		err(1, "UDP");
	for (unsigned fragment_offset = 0; fragment_offset < 2; fragment_offset++) {
		start_ipv4(fragment_offset, 8);
		put_udp(7005);
		deliver(near);
	}
}

static void send_arp_request(int device, const char *sender, const char *wanted)
{
	start_frame(BROADCAST, 0x0806);
	put(1, 2);
	put(0x0800, 2);
	put(6, 1);
	put(4, 1);
	put(1, 2);
	put(PEER_MAC, 6);
	put_address(AF_INET, sender);
	put(0, 6);
	put_address(AF_INET, wanted);
	deliver(device);
}

/* A configuration message of IEEE 802.1D, which a bridge passes on while it runs no tree itself. */
static void send_bpdu(int port)
{
	start_frame(0x0180c2000000, 38);
	put(0x424203, 3);
	put(0x0102, 2); /* protocol */
	put(3, 1); /* version */
	put(4, 1); /* type */
	put(0x81, 1); /* flags */
	put(0x8001, 2); /* root */
	put(0x021122334455, 6);
	put(0x80010203, 4); /* cost */
	put(0x9002, 2); /* bridge */
	put(0x0266778899aa, 6);
	put(0x8003, 2); /* port */
	put(0x0100, 2); /* age */
	put(0x1400, 2); /* maximum age */
	put(0x0200, 2); /* hello time */
	put(0x0f00, 2); /* forward delay */
	deliver(port);
}

static void send_text(int device, uint64_t destination, const char *text)
{
	start_frame(destination, EXPERIMENTAL);
	while (*text)
		put(*text++, 1);
	deliver(device);
}

static void send_bridged(int port)
{
	struct sockaddr_ll bridge = { .sll_family = AF_PACKET,
				      .sll_protocol = htons(EXPERIMENTAL),
				      .sll_ifindex = if_nametoindex("br0") };
	int sender = socket(AF_PACKET, SOCK_RAW, 0);

	if (bind(sender, (struct sockaddr *)&bridge, sizeof(bridge)))
		err(1, "br0");
	send_text(port, BRIDGE_MAC, "mine\n");
	send_text(port, PEER_MAC + 1, "through");
	send_text(port, PEER_MAC + 1, "unwanted");
	/* The bridge has learnt by now which port this address is on. */
	send_text(sender, PEER_MAC, "outward");
	send_bpdu(port);
	send_arp_request(port, "10.3.0.7", "10.3.0.8");
}

static int make_device(const char *name)
{
	struct ifreq request = { .ifr_flags = IFF_TAP | IFF_NO_PI };
	int device = open("/dev/net/tun", O_RDWR | O_CLOEXEC);

	strncpy(request.ifr_name, name, IFNAMSIZ - 1);
	if (ioctl(device, TUNSETIFF, &request))
		err(1, "%s", name);
	return device;
}

int main(void)
{
	int near = make_device("near"), port = make_device("port0");

	make_device("far");
	make_device("port1");
	if (system(configuration))
		errx(1, "cannot configure the devices");
	send_ip(near);
	send_arp_request(near, "10.1.0.200", "10.1.0.1");
	send_bridged(port);
	return 0;
}
