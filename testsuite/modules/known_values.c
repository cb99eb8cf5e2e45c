// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tells a script what the kernel and its headers say, and when to look for itself;
 * known/module.stp is the other end. The parameter `subject` chooses what about.
 */
#include <linux/blk-mq.h>
#include <linux/delay.h>
#include <linux/dma-direction.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/nfs.h>
#include <linux/sched/clock.h>
#include <linux/sched/loadavg.h>
#include <linux/sched/task_stack.h>
#include <linux/stop_machine.h>
#include <linux/sunrpc/svc.h>
#include <linux/version.h>
#include <net/tcp.h>
#include <scsi/scsi_device.h>

#ifdef __clang__
#define AS_WRITTEN __attribute__((optnone, __used__))
#define LINKAGE /* global, since tap does not trust how clang calls a static function */
#else
#define AS_WRITTEN __attribute__((noipa))
#define LINKAGE static
#endif
#define RETURN_ADDRESS ((unsigned long)__builtin_return_address(0))
#define MUST(condition) BUG_ON(!(condition))

enum {
	MESSAGE_SIZE = 250
};

LINKAGE AS_WRITTEN void known_tell(const char *message)
{
}

/* Fires known.module. */
LINKAGE AS_WRITTEN void known_look(const char *stage, unsigned long given)
{
}

static void look_at(const char *stage, const void *object)
{
	known_look(stage, (unsigned long)object);
}

#define expect(name, format, ...)                                                        \
	do {                                                                             \
		static char message[MESSAGE_SIZE];                                       \
		snprintf(message, sizeof(message), "=%s\t" format, name, ##__VA_ARGS__); \
		known_tell(message);                                                     \
	} while (0)

static void expect_number(const char *name, long long number)
{
	expect(name, "%lld", number);
}

static void expect_between(const char *name, long long low, long long high)
{
	char message[MESSAGE_SIZE];

	snprintf(message, sizeof(message), "~%s\t%lld %lld", name, low, high);
	known_tell(message);
}

/* The script's write must leave these bytes, and touch no others. */
static void written(const char *stage, const void *wanted, size_t size)
{
	char bytes[16] __aligned(8), right[sizeof(bytes)];

	memset(bytes, '#', sizeof(bytes));
	memset(right, '#', sizeof(right));
	memcpy(right, wanted, size);
	look_at(stage, bytes);
	expect(stage, "%s", memcmp(bytes, right, sizeof(bytes)) ? "the wrong bytes" : "done");
}

static void memory(void)
{
	static const union {
		u8 bytes[8];
		s8 byte;
		short half;
		atomic_t word;
		atomic_long_t native;
		unsigned long pointer;
	} sample = { { 0x81, 0x92, 0xa3, 0xb4, 0xc5, 0xd6, 0xe7, 0xf8 } };
	static const u16 utf16[] = u"a\u00e9\u20ac\U0001F600";
	static const u32 utf32[] = U"a\u00e9\u20ac\U0001F600";
	const s64 number = 0x1122334455667788;

	look_at("numbers", &sample);
	expect_number("char", sample.byte);
	expect_number("short", sample.half);
	expect_number("int", atomic_read(&sample.word));
	expect_number("long", atomic_long_read(&sample.native));
	expect_number("pointer", (long long)sample.pointer);
	expect_number("pointer size", sizeof(void *));
	look_at("text", "k\t\\z\0\377");
	expect("text", "k\t\\z");
	expect("start", "k\t");
	expect("quoted", "\"k\\t\\\\z\"");
	expect("quoted buffer", "\"k\\t\\\\z\\0\\377\"");
	expect("cut", "\"k\\t\"...");
	look_at("utf16", utf16);
	look_at("utf32", utf32);
	expect("wide", "a\u00e9\u20ac\U0001F600");
	expect("quoted wide", "\"a\\u00E9\\u20AC\\U0001F600\"");
	expect("error", "error");
	expect("fallback", "fallback");
	expect("address", "0x8");
	written("set char", &(char){ (char)number }, sizeof(char));
	written("set short", &(short){ (short)number }, sizeof(short));
	written("set int", &(int){ (int)number }, sizeof(int));
	written("set long", &(long){ (long)number }, sizeof(long));
	written("set pointer", &(long){ (long)number }, sizeof(void *));
	written("set string", "words", 6);
	written("set start", "wor", 4);
}

struct name {
	unsigned long value;
	const char *text;
};

#define N(prefix, name)             \
	{                           \
		prefix##name, #name \
	}

/* clang-format off */
static const struct name families[] = {
	N(AF_, UNSPEC), N(AF_, LOCAL), N(AF_, INET), N(AF_, AX25), N(AF_, IPX), N(AF_, APPLETALK),
	N(AF_, NETROM), N(AF_, BRIDGE), N(AF_, ATMPVC), N(AF_, X25), N(AF_, INET6), N(AF_, ROSE),
	N(AF_, NETBEUI), N(AF_, SECURITY), N(AF_, KEY), N(AF_, NETLINK), N(AF_, PACKET),
	N(AF_, ASH), N(AF_, ECONET), N(AF_, ATMSVC), N(AF_, RDS), N(AF_, SNA), N(AF_, IRDA),
	N(AF_, PPPOX), N(AF_, WANPIPE), N(AF_, LLC), N(AF_, IB), N(AF_, MPLS), N(AF_, CAN),
	N(AF_, TIPC), N(AF_, BLUETOOTH), N(AF_, IUCV), N(AF_, RXRPC), N(AF_, ISDN), N(AF_, PHONET),
	N(AF_, IEEE802154), N(AF_, CAIF), N(AF_, ALG), N(AF_, NFC), N(AF_, VSOCK), N(AF_, KCM),
	N(AF_, QIPCRTR), N(AF_, SMC), N(AF_, XDP), { AF_DECnet, "DECNET" },
#ifdef AF_MCTP
	N(AF_, MCTP),
#endif
};
static const struct name protocols[] = {
	N(IPPROTO_, IP), N(IPPROTO_, ICMP), N(IPPROTO_, IGMP), N(IPPROTO_, IPIP), N(IPPROTO_, TCP),
	N(IPPROTO_, EGP), N(IPPROTO_, PUP), N(IPPROTO_, UDP), N(IPPROTO_, IDP), N(IPPROTO_, TP),
	N(IPPROTO_, DCCP), N(IPPROTO_, IPV6), N(IPPROTO_, RSVP), N(IPPROTO_, GRE), N(IPPROTO_, ESP),
	N(IPPROTO_, AH), N(IPPROTO_, ICMPV6), N(IPPROTO_, SCTP), N(IPPROTO_, UDPLITE),
	N(IPPROTO_, RAW),
};
static const struct name types[] = {
	N(SOCK_, STREAM), N(SOCK_, DGRAM), N(SOCK_, RAW), N(SOCK_, RDM), N(SOCK_, SEQPACKET),
	N(SOCK_, DCCP), N(SOCK_, PACKET),
};
static const struct name socket_states[] = {
	N(SS_, FREE), N(SS_, UNCONNECTED), N(SS_, CONNECTING), N(SS_, CONNECTED),
	N(SS_, DISCONNECTING),
};
static const struct name socket_bits[] = {
	N(SOCK_, NOSPACE), N(SOCKWQ_, ASYNC_NOSPACE), N(SOCKWQ_, ASYNC_WAITDATA),
#ifdef SOCK_PASSCRED
	N(SOCK_, PASSCRED), N(SOCK_, PASSSEC),
#else
	N(SOCK_, SUPPORT_ZC), N(SOCK_, CUSTOM_SOCKOPT),
#endif
};
static const struct name message_flags[] = {
	N(MSG_, OOB), N(MSG_, PEEK), N(MSG_, DONTROUTE), N(MSG_, CTRUNC), N(MSG_, PROBE),
	N(MSG_, TRUNC), N(MSG_, DONTWAIT), N(MSG_, EOR), N(MSG_, WAITALL), N(MSG_, FIN),
	N(MSG_, SYN), N(MSG_, CONFIRM), N(MSG_, RST), N(MSG_, ERRQUEUE), N(MSG_, NOSIGNAL),
	N(MSG_, MORE), { MSG_PEEK | MSG_MORE, "PEEK|MORE" },
};
static const struct name tcp_states[] = {
	N(TCP_, ESTABLISHED), N(TCP_, SYN_SENT), N(TCP_, SYN_RECV), N(TCP_, FIN_WAIT1),
	N(TCP_, FIN_WAIT2), N(TCP_, TIME_WAIT), N(TCP_, CLOSE), N(TCP_, CLOSE_WAIT),
	N(TCP_, LAST_ACK), N(TCP_, LISTEN), N(TCP_, CLOSING), N(TCP_, NEW_SYN_RECV),
};
static const struct name tcp_options[] = {
	N(TCP_, NODELAY), N(TCP_, MAXSEG), N(TCP_, CORK), N(TCP_, KEEPIDLE), N(TCP_, KEEPINTVL),
	N(TCP_, KEEPCNT), N(TCP_, SYNCNT), N(TCP_, LINGER2), N(TCP_, DEFER_ACCEPT),
	N(TCP_, WINDOW_CLAMP), N(TCP_, INFO), N(TCP_, QUICKACK), N(TCP_, CONGESTION),
	N(TCP_, MD5SIG), N(TCP_, THIN_LINEAR_TIMEOUTS), N(TCP_, THIN_DUPACK), N(TCP_, USER_TIMEOUT),
	N(TCP_, REPAIR), N(TCP_, REPAIR_QUEUE), N(TCP_, QUEUE_SEQ), N(TCP_, REPAIR_OPTIONS),
	N(TCP_, FASTOPEN), N(TCP_, TIMESTAMP), N(TCP_, NOTSENT_LOWAT), N(TCP_, CC_INFO),
	N(TCP_, SAVE_SYN), N(TCP_, SAVED_SYN), N(TCP_, REPAIR_WINDOW), N(TCP_, FASTOPEN_CONNECT),
	N(TCP_, ULP),
};
static const struct name ipv6_options[] = {
	N(IPV6_, ADDRFORM), N(IPV6_, CHECKSUM), N(IPV6_, NEXTHOP), N(IPV6_, FLOWINFO),
	N(IPV6_, UNICAST_HOPS), N(IPV6_, MULTICAST_IF), N(IPV6_, MULTICAST_HOPS),
	N(IPV6_, MULTICAST_LOOP), N(IPV6_, ADD_MEMBERSHIP), N(IPV6_, DROP_MEMBERSHIP),
	N(IPV6_, ROUTER_ALERT), N(IPV6_, MTU_DISCOVER), N(IPV6_, MTU), N(IPV6_, RECVERR),
	N(IPV6_, V6ONLY), N(IPV6_, JOIN_ANYCAST), N(IPV6_, LEAVE_ANYCAST),
};
static const struct name interrupt_flags[] = {
	N(IRQF_, SHARED), N(IRQF_, PROBE_SHARED), N(IRQF_, PERCPU), N(IRQF_, NOBALANCING),
	N(IRQF_, IRQPOLL), N(IRQF_, ONESHOT), N(IRQF_, NO_SUSPEND), N(IRQF_, FORCE_RESUME),
	N(IRQF_, NO_THREAD), N(IRQF_, EARLY_RESUME), N(IRQF_, COND_SUSPEND), N(__IRQF_, TIMER),
};
static const struct name action_flags[] = {
	N(SA_, NOCLDSTOP), N(SA_, NOCLDWAIT), N(SA_, SIGINFO), N(SA_, ONSTACK), N(SA_, RESTART),
	N(SA_, NODEFER), N(SA_, RESETHAND), { SA_SIGINFO | SA_RESTART, "SIGINFO|RESTART" },
};
static const struct name device_states[] = {
	N(SDEV_, CREATED), N(SDEV_, RUNNING), N(SDEV_, CANCEL), N(SDEV_, DEL), N(SDEV_, QUIESCE),
	N(SDEV_, OFFLINE), N(SDEV_, TRANSPORT_OFFLINE), N(SDEV_, BLOCK), N(SDEV_, CREATED_BLOCK),
};
static const struct name directions[] = {
	N(DMA_, BIDIRECTIONAL), N(DMA_, TO_DEVICE), N(DMA_, FROM_DEVICE), N(DMA_, NONE),
};
static const struct name restarts[] = {
	N(E, RESTARTSYS), N(E, RESTARTNOINTR), N(E, RESTARTNOHAND), N(E, NOIOCTLCMD),
	N(E, RESTART_RESTARTBLOCK), N(E, NOTSUPP),
};
static const struct name nfs_errors[] = {
	N(NFSERR_, PERM), N(NFSERR_, NOENT), N(NFSERR_, IO), N(NFSERR_, NXIO), N(NFSERR_, ACCES),
	N(NFSERR_, EXIST), N(NFSERR_, XDEV), N(NFSERR_, NODEV), N(NFSERR_, NOTDIR),
	N(NFSERR_, ISDIR), N(NFSERR_, INVAL), N(NFSERR_, FBIG), N(NFSERR_, NOSPC), N(NFSERR_, ROFS),
	N(NFSERR_, MLINK), N(NFSERR_, NAMETOOLONG), N(NFSERR_, NOTEMPTY), N(NFSERR_, DQUOT),
	N(NFSERR_, STALE), N(NFSERR_, REMOTE), N(NFSERR_, WFLUSH), N(NFSERR_, BADHANDLE),
	N(NFSERR_, NOT_SYNC), N(NFSERR_, BAD_COOKIE), N(NFSERR_, NOTSUPP), N(NFSERR_, TOOSMALL),
	N(NFSERR_, SERVERFAULT), N(NFSERR_, BADTYPE), N(NFSERR_, JUKEBOX), N(NFSERR_, SAME),
	N(NFSERR_, DENIED), N(NFSERR_, EXPIRED), N(NFSERR_, LOCKED), N(NFSERR_, GRACE),
	N(NFSERR_, FHEXPIRED), N(NFSERR_, SHARE_DENIED), N(NFSERR_, WRONGSEC),
	N(NFSERR_, CLID_INUSE), N(NFSERR_, RESOURCE), N(NFSERR_, MOVED), N(NFSERR_, NOFILEHANDLE),
	N(NFSERR_, MINOR_VERS_MISMATCH), N(NFSERR_, STALE_CLIENTID), N(NFSERR_, STALE_STATEID),
	N(NFSERR_, OLD_STATEID), N(NFSERR_, BAD_STATEID), N(NFSERR_, BAD_SEQID),
	N(NFSERR_, NOT_SAME), N(NFSERR_, LOCK_RANGE), N(NFSERR_, SYMLINK), N(NFSERR_, RESTOREFH),
	N(NFSERR_, LEASE_MOVED), N(NFSERR_, ATTRNOTSUPP), N(NFSERR_, NO_GRACE),
	N(NFSERR_, RECLAIM_BAD), N(NFSERR_, RECLAIM_CONFLICT), N(NFSERR_, BAD_XDR),
	N(NFSERR_, LOCKS_HELD), N(NFSERR_, OPENMODE), N(NFSERR_, BADOWNER), N(NFSERR_, BADCHAR),
	N(NFSERR_, BADNAME), N(NFSERR_, BAD_RANGE), N(NFSERR_, LOCK_NOTSUPP),
	N(NFSERR_, OP_ILLEGAL), N(NFSERR_, DEADLOCK), N(NFSERR_, FILE_OPEN),
	N(NFSERR_, ADMIN_REVOKED), N(NFSERR_, CB_PATH_DOWN),
};
/* clang-format on */

static void name_each(const char *kind, const char *prefix, const struct name *names, size_t count)
{
	char stage[64];

	for (const struct name *name = names; name < names + count; name++) {
		snprintf(stage, sizeof(stage), "%s %lu", kind, name->value);
		known_look(stage, name->value);
		expect(stage, "%s%s", prefix, name->text);
	}
}

#define NAME_EACH(table, prefix) name_each(#table, prefix, table, ARRAY_SIZE(table))

static void fault_kinds(void)
{
	char stage[32];

	for (unsigned fault = 1; fault <= VM_FAULT_NEEDDSYNC << 1; fault <<= 1) {
		snprintf(stage, sizeof(stage), "fault %#x", fault);
		known_look(stage, fault);
		expect(stage, "%d %d %d %d %d %d %d", fault == VM_FAULT_OOM,
		       fault == VM_FAULT_SIGBUS, !(fault & (VM_FAULT_ERROR | VM_FAULT_MAJOR)),
		       fault == VM_FAULT_MAJOR, fault == VM_FAULT_NOPAGE, fault == VM_FAULT_LOCKED,
		       !!(fault & VM_FAULT_ERROR));
	}
}

static void names(void)
{
	NAME_EACH(families, "");
	NAME_EACH(protocols, "");
	NAME_EACH(types, "");
	NAME_EACH(socket_states, "");
	NAME_EACH(socket_bits, "");
	NAME_EACH(message_flags, "");
	NAME_EACH(tcp_states, "TCP_");
	NAME_EACH(tcp_options, "TCP_");
	NAME_EACH(ipv6_options, "IPV6_");
	NAME_EACH(interrupt_flags, "IRQF_");
	NAME_EACH(action_flags, "");
	NAME_EACH(device_states, "");
	NAME_EACH(directions, "");
	NAME_EACH(restarts, "E");
	NAME_EACH(nfs_errors, "NFSERR_");
	fault_kinds();
}

static struct socket *bound_socket(struct sockaddr_in *address, u32 host)
{
	struct socket *socket;

	*address = (struct sockaddr_in){ .sin_family = AF_INET, .sin_addr.s_addr = htonl(host) };
	MUST(!sock_create_kern(&init_net, AF_INET, SOCK_STREAM, 0, &socket));
	MUST(!kernel_bind(socket, (void *)address, sizeof(*address)));
	MUST(kernel_getsockname(socket, (void *)address) > 0);
	return socket;
}

static void connection(void)
{
	struct sockaddr_in far, near;
	struct socket *listener = bound_socket(&far, INADDR_LOOPBACK + 1);
	struct socket *client = bound_socket(&near, INADDR_LOOPBACK + 2);
	struct tcp_info info;

	MUST(!kernel_listen(listener, 1) && !kernel_connect(client, (void *)&far, sizeof(far), 0));
	tcp_get_info(client->sk, &info);
	look_at("connection", client->sk);
	expect("TCP_INFO", "%u %u %u %u", info.tcpi_rto, info.tcpi_snd_cwnd, info.tcpi_snd_ssthresh,
	       info.tcpi_rcv_mss);
	expect_number("state", info.tcpi_state);
	expect("ends", "%u:%u %u:%u", ntohl(near.sin_addr.s_addr), ntohs(near.sin_port),
	       ntohl(far.sin_addr.s_addr), ntohs(far.sin_port));
	expect("port and peer", "%u %pI4", ntohs(near.sin_port), &far.sin_addr);
	expect("far end", "%pISp", &far);
	expect("endpoints", "%pISp %pISp", &near, &far);
	sock_release(client);
	sock_release(listener);
}

/* It has an IP option, which moves the TCP header. */
static void packet(void)
{
	struct {
		struct iphdr ip;
		u32 option;
		struct tcphdr tcp;
	} headers = { .ip = { .ihl = 6, .version = 4, .protocol = IPPROTO_TCP },
		      .tcp = { .source = htons(40001), .dest = htons(443) } };
	struct sk_buff *skb = alloc_skb(128, GFP_KERNEL);

	MUST(skb);
	headers.ip.saddr = htonl(0xc0000201);
	headers.ip.daddr = htonl(0xc6336402);
	skb_reserve(skb, 16);
	skb_reset_network_header(skb);
	skb_put_data(skb, &headers, sizeof(headers));
	look_at("packet", skb);
	expect_number("protocol", ip_hdr(skb)->protocol);
	expect("source", "%u:%u", ntohl(ip_hdr(skb)->saddr), ntohs(headers.tcp.source));
	expect("destination", "%u:%u", ntohl(ip_hdr(skb)->daddr), ntohs(headers.tcp.dest));
	kfree_skb(skb);
}

static void addresses(void)
{
	static struct svc_rqst request;
	struct sockaddr_in *four = svc_addr_in(&request);
	struct sockaddr_in6 *six = svc_addr_in6(&request);

	*four = (struct sockaddr_in){ AF_INET, htons(40780), { htonl(0xc00002fe) } };
	look_at("IPv4 request", &request);
	expect("IPv4 request", "%u %pISp", four->sin_addr.s_addr, four);
	*six = (struct sockaddr_in6){ AF_INET6, htons(781) };
	ipv6_addr_set(&six->sin6_addr, htonl(0x20010db8), htonl(0x1234f678), htonl(0x9abcdef0),
		      htonl(0x8001a002));
	look_at("IPv6 request", &request);
	expect("IPv6 request", "0 %pISp", six);
	look_at("IPv6", &six->sin6_addr);
	expect("IPv6", "%pI6", &six->sin6_addr);
	look_at("device", init_net.loopback_dev);
	expect("device", "%s", netdev_name(init_net.loopback_dev));
}

static void partition(const char *stage, const char *disk_name, int number)
{
	static struct gendisk disk;
	static struct block_device device = { .bd_disk = &disk };

	strscpy(disk.disk_name, disk_name, sizeof(disk.disk_name));
#ifdef BD_PARTNO
	atomic_set(&device.__bd_flags, number | BD_READ_ONLY);
#else
	device.bd_partno = number;
#endif
	look_at(stage, &device);
	expect(stage, "%pg", &device);
}

static void transfer(const char *stage, unsigned operation)
{
	struct bio bio = { .bi_opf = operation | REQ_SYNC | REQ_FUA };

	look_at(stage, &bio);
	expect(stage, "%d %d %c", bio_op(&bio), op_is_write(bio_op(&bio)),
	       bio_data_dir(&bio) == WRITE ? 'W' : 'R');
}

static void disks(void)
{
	static struct gendisk disk = { .major = 259, .first_minor = 48, .disk_name = "nvme3n1" };
	static struct request_queue queue;
	static struct request request = { .q = &queue };

	partition("partition 0", "sda", 0);
	partition("partition 3", "sda", 3);
	partition("partition 12", "nvme0n1", 12);
	transfer("bio read", REQ_OP_READ);
	transfer("bio write", REQ_OP_WRITE);
	transfer("bio flush", REQ_OP_FLUSH);
	transfer("bio discard", REQ_OP_DISCARD);
	look_at("request without a disk", &request);
	expect("request without a disk", "-1 -1 N/A");
#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 17, 0)
	request.rq_disk = &disk;
#else
	queue.disk = &disk;
#endif
	look_at("request", &request);
	expect("request", "%d %d nvme3n1", disk.major, disk.first_minor);
	known_look("device number", MKDEV(0xabcU, 0xdef12));
	expect("device number", "%u %u %u", 0xabc, 0xdef12, MKDEV(0xabcU, 0xdef12));
}

static void signal_action(const char *stage, __sighandler_t handler, const char *text)
{
	struct k_sigaction action = { .sa = { .sa_handler = handler,
					      .sa_flags = SA_RESETHAND | SA_SIGINFO } };

	sigaddset(&action.sa.sa_mask, SIGINT);
	sigaddset(&action.sa.sa_mask, SIGRTMIN);
	look_at(stage, &action);
	expect(stage, "%lld %s", (long long)(unsigned long)handler, text);
	expect_number("action's flags", (long long)action.sa.sa_flags);
	look_at("mask", &action.sa.sa_mask);
	expect_number("mask", (long long)action.sa.sa_mask.sig[0]);
	expect("mask's text", "%d,%d", SIGINT, SIGRTMIN);
}

static void never_fires(struct timer_list *timer)
{
}

static void objects(void)
{
	static DEFINE_TIMER(timer, never_fires);
	struct page *page = alloc_page(GFP_KERNEL);

	connection();
	packet();
	addresses();
	disks();
	signal_action("action by default", SIG_DFL, "default");
	signal_action("action to ignore", SIG_IGN, "ignored");
	signal_action("action in error", SIG_ERR, "error");
	signal_action("action of a handler", (__sighandler_t)0x80401000, "0x80401000");
	mod_timer(&timer, jiffies + 3600UL * HZ);
	look_at("timer that is set", &timer);
	expect_number("timer that is set", timer_pending(&timer));
	timer_delete_sync(&timer);
	look_at("timer that is not", &timer);
	expect_number("timer that is not", timer_pending(&timer));
	MUST(page);
	look_at("page", page_address(page));
	expect("page", "%d -1 %lld", page_to_nid(page),
	       (long long)(unsigned long)page_address(page));
	__free_page(page);
}

static void expect_in_units(const char *clock, u64 low, u64 high)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char name[32];

	for (int i = 0; i < ARRAY_SIZE(units); i++) {
		snprintf(name, sizeof(name), "%s %s", clock, units[i]);
		expect_between(name, (long long)low, (long long)high);
		low = div_u64(low, 1000);
		high = div_u64(high, 1000);
	}
}

struct instant {
	u64 real, monotonic, local, cycles, jiffies;
};

static struct instant now(void)
{
	return (struct instant){ ktime_get_real_ns(), ktime_get_ns(), local_clock(), get_cycles(),
				 jiffies };
}

struct span {
	struct instant before, after;
};

static struct span timed_look(const char *stage)
{
	struct span span;

	preempt_disable();
	span.before = now();
	known_look(stage, smp_processor_id());
	span.after = now();
	preempt_enable();
	return span;
}

/* A 32-bit counter that has just wrapped bounds nothing. */
static void expect_count(const char *name, u64 low, u64 high)
{
	expect_between(name, low <= high ? (long long)low : 0,
		       low <= high ? (long long)high : U32_MAX);
}

/* It runs while no tick can update the averages. */
static int load_averages(void *unused)
{
	unsigned long kept[3];

	memcpy(kept, avenrun, sizeof(kept));
	avenrun[0] = 3 * FIXED_1 + FIXED_1 / 4;
	avenrun[1] = 17 * FIXED_1 + FIXED_1 / 16;
	avenrun[2] = 140 * FIXED_1 - 1;
	known_look("load", 0);
	memcpy(avenrun, kept, sizeof(kept));
	expect("load", "3 17 140|3.25 17.06 140.00\n");
	return 0;
}

#define SHORTEST(from, to, clock) ((to).before.clock - (from).after.clock)
#define LONGEST(from, to, clock) ((to).after.clock - (from).before.clock)

static void clocks(void)
{
	struct span span = timed_look("clocks"), start, stop, restart;

	expect_in_units("real", span.before.real, span.after.real);
	expect_in_units("local", span.before.local, span.after.local);
	expect_count("monotonic", span.before.monotonic, span.after.monotonic);
	expect_count("cycles", span.before.cycles, span.after.cycles);
	expect_count("jiffies", span.before.jiffies, span.after.jiffies);
	expect_number("HZ", HZ);
	expect("error", "error");
	MUST(!stop_machine(load_averages, NULL, NULL));

	start = timed_look("start");
	msleep(100);
	stop = timed_look("stop");
	msleep(100);
	restart = timed_look("restart");
	msleep(1000);
	span = timed_look("read");
	expect_in_units("stopwatch",
			SHORTEST(start, stop, monotonic) + SHORTEST(restart, span, monotonic),
			LONGEST(start, stop, monotonic) + LONGEST(restart, span, monotonic));
	expect_count("indented", div_u64(SHORTEST(start, stop, real), 1000),
		     div_u64(LONGEST(start, stop, real), 1000) + 1);
	expect_number("deleted", 0);
}

/* Each says what it received, which the script may have changed. */
LINKAGE AS_WRITTEN void known_int(const char *stage, int value)
{
	expect(stage, "%d %u", value, value);
}

LINKAGE AS_WRITTEN void known_long(const char *stage, long value)
{
	expect(stage, "%ld %lld", value, (long long)(unsigned long)value);
}

LINKAGE AS_WRITTEN void known_wide(const char *stage, long long value)
{
	expect(stage, "%lld %lld", value, value);
}

LINKAGE AS_WRITTEN void known_many(long a, long b, long c, long d, long e, long f, long g, long h,
				   long i, long tenth)
{
	expect_number("tenth", tenth);
}

LINKAGE AS_WRITTEN int known_result(int value)
{
	return value;
}

LINKAGE AS_WRITTEN int whence(int value)
{
	expect_number("returned to", (long long)RETURN_ADDRESS);
	return value;
}

LINKAGE AS_WRITTEN void known_caller(int (*callee)(int), int value)
{
	callee(value);
	barrier();
}

static void arguments(void)
{
	static const char *const ways[] = { "read", "signed", "unsigned", "named signed",
					    "named unsigned" };
	enum {
		MOST_FRAME_BYTES = 512
	};
	char stage[32];
	long unused = stage - (char *)task_stack_page(current);

	for (int i = 0; i < ARRAY_SIZE(ways); i++) {
		snprintf(stage, sizeof(stage), "int %s", ways[i]);
		known_int(stage, -1234567890);
		snprintf(stage, sizeof(stage), "long %s", ways[i]);
		known_long(stage, LONG_MIN + 12345);
		snprintf(stage, sizeof(stage), "wide %s", ways[i]);
		known_wide(stage, -0x123456789abcdefLL);
	}
	known_many(1, 2, 3, 4, 5, 6, 7, 8, 9, -10);
	expect_number("stack size", THREAD_SIZE);
	expect_between("unused", unused - MOST_FRAME_BYTES, unused);
	expect_between("used", (long)THREAD_SIZE - unused,
		       (long)THREAD_SIZE - unused + MOST_FRAME_BYTES);
	known_caller(whence, 0);
	known_caller(known_result, 493);
	expect("result 493", "%d|%d|%#x|%#o", 493, 493, 493, 493);
	known_caller(known_result, -ENOENT);
	expect("result -2", "-2|-2 (ENOENT)|-2 (ENOENT)|-2 (ENOENT)");
	known_caller(known_result, -4000);
	expect("result -4000", "-4000|-4000|-4000|-4000");
}

/* The log gets what the functions that print must print. */
static void describe_frame(int level, unsigned long address, const char *function,
			   unsigned long start, int line)
{
	char name[16];

	snprintf(name, sizeof(name), "frame %d", level);
	expect(name, "0x%lx %s %s|%pS", address, function, KBUILD_MODNAME, (void *)address);
	snprintf(name, sizeof(name), "source %d", level);
	expect(name, "%s:%d", __FILE__, line);
	if (level == 1)
		expect("caller", "%s 0x%lx", function, address);
	pr_info("kernel-hex|0x%lx\n", address);
	pr_info("kernel-full| 0x%lx : %pS\n", address, (void *)address);
	pr_info("kernel-source| 0x%lx : %pS at %s:%d\n", address, (void *)address, __FILE__, line);
	pr_info("kernel-short|%s+0x%lx [%s]\n", function, address - start, KBUILD_MODNAME);
}

#define CALL(callee, ...) callee(__func__, __LINE__, ##__VA_ARGS__)

static void known_inner(const char *caller, int line, unsigned long start);

LINKAGE AS_WRITTEN void known_leaf(const char *caller, int line, unsigned long mark)
{
	describe_frame(1, RETURN_ADDRESS, caller, (unsigned long)known_inner, line);
	expect_between("entry", (long long)(unsigned long)known_leaf,
		       (long long)(unsigned long)known_leaf + 16);
}

LINKAGE AS_WRITTEN void known_inner(const char *caller, int line, unsigned long start)
{
	CALL(known_leaf, 0x5eed1e55);
	describe_frame(2, RETURN_ADDRESS, caller, start, line);
}

static unsigned long sleeper_address;

LINKAGE AS_WRITTEN void nap(void)
{
	sleeper_address = RETURN_ADDRESS;
	set_current_state(TASK_IDLE);
	if (!kthread_should_stop())
		schedule();
	__set_current_state(TASK_RUNNING);
}

static int sleeper(void *unused)
{
	while (!kthread_should_stop())
		nap();
	return 0;
}

LINKAGE AS_WRITTEN void stacks(void)
{
	struct task_struct *task = kthread_run(sleeper, NULL, "sleeper");

	CALL(known_inner, (unsigned long)stacks);
	known_look("in the kernel", (unsigned long)kthread_should_stop + 4);
	expect("in the kernel", "kthread_should_stop kernel|%pS [kernel]",
	       (char *)kthread_should_stop + 4);
	MUST(!IS_ERR(task));
	while (!READ_ONCE(sleeper_address) || task_state_to_char(task) != 'I')
		msleep(1);
#ifdef CONFIG_SMP
	while (READ_ONCE(task->on_cpu))
		msleep(1);
#endif
	look_at("sleeper", task);
	/* PowerPC exports no way to unwind another task. */
	if (IS_ENABLED(CONFIG_PPC))
		expect("sleeper", "error");
	else
		expect("sleeper", "0x%lx", sleeper_address);
	kthread_stop(task);
}

static char *subject = "";
module_param(subject, charp, 0);

static int __init known_init(void)
{
	static const struct {
		const char *name;
		void (*tell)(void);
	} subjects[] = { { "memory", memory }, { "names", names },	   { "objects", objects },
			 { "clocks", clocks }, { "arguments", arguments }, { "stacks", stacks } };

	for (int i = 0; i < ARRAY_SIZE(subjects); i++) {
		if (strcmp(subject, subjects[i].name) == 0) {
			subjects[i].tell();
			known_tell(".");
			return 0;
		}
	}
	return -EINVAL;
}

module_init(known_init);
MODULE_DESCRIPTION("Known values for the library's functions");
MODULE_LICENSE("GPL");
