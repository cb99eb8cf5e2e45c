// SPDX-License-Identifier: GPL-2.0-or-later
/* Messages between staprun and the tap that serves it tables. */
#include "common/table_link.h"

#include <endian.h>

#include "common/descriptor.h"

enum {
	LARGEST = 1 << 30
};

bool link_send(int link, enum link_message type, const void *data, size_t size)
{
	uint32_t header[] = { htole32(type), htole32((uint32_t)size) };

	return size <= LARGEST && write_all(link, header, sizeof(header)) == sizeof(header) &&
	       write_all(link, data, size) == size;
}

enum link_message link_receive(int link, struct buffer *payload)
{
	uint32_t header[2];

	payload->length = 0;
	if (!read_all(link, header, sizeof(header)))
		return LINK_BROKEN;

	uint32_t type = le32toh(header[0]), size = le32toh(header[1]);

	if (type > LINK_TABLES || size > LARGEST ||
	    !read_all(link, buffer_room(payload, size), size))
		return LINK_BROKEN;
	payload->length = size;
	payload->data[size] = '\0';
	return (enum link_message)type;
}
