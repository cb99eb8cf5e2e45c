// SPDX-License-Identifier: GPL-2.0-or-later
/* Known traffic over the loopback device: UDP, TCP over IPv4 and IPv6, and a refused connection. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

static char data[9000];

static struct sockaddr *ipv4(struct sockaddr_in *address, int port)
{
	*address = (struct sockaddr_in){ .sin_family = AF_INET,
					 .sin_port = htons(port),
					 .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	return (struct sockaddr *)address;
}

static int bound(int type, int port)
{
	struct sockaddr_in address;
	int descriptor = socket(AF_INET, type, 0);

	return bind(descriptor, ipv4(&address, port), sizeof(address)) ? -1 : descriptor;
}

static int connected(int descriptor, int port)
{
	struct sockaddr_in address;

	return connect(descriptor, ipv4(&address, port), sizeof(address)) == 0;
}

static int disconnected(int descriptor)
{
	struct sockaddr none = { .sa_family = AF_UNSPEC };

	return connect(descriptor, &none, sizeof(none)) == 0;
}

static int talk_udp(void)
{
	int server = bound(SOCK_DGRAM, 7001), client = bound(SOCK_DGRAM, 7002);

	return connected(client, 7001) && send(client, data, 333, 0) == 333 &&
	       recv(server, data, 444, 0) == 333 && write(client, data, 3000) == 3000 &&
	       read(server, data, 4000) == 3000 && disconnected(client) && close(client) == 0;
}

static int talk_tcp(void)
{
	int listener = bound(SOCK_STREAM, 7003), client = bound(SOCK_STREAM, 7004), on = 1;

	return listen(listener, 1) == 0 && connected(client, 7003) &&
	       setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0 &&
	       send(client, data, 555, 0) == 555 &&
	       recv(accept(listener, NULL, NULL), data, 666, 0) == 555 && disconnected(client) &&
	       !connected(bound(SOCK_STREAM, 7005), 7006);
}

static int knock_ipv6(void)
{
	struct sockaddr_in6 address = { .sin6_family = AF_INET6,
					.sin6_port = htons(7007),
					.sin6_addr = IN6ADDR_LOOPBACK_INIT };

	return connect(socket(AF_INET6, SOCK_STREAM, 0), (struct sockaddr *)&address,
		       sizeof(address)) != 0;
}

int main(void)
{
	return !(talk_udp() && talk_tcp() && knock_ipv6());
}
