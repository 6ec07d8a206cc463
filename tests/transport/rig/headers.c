// SPDX-License-Identifier: GPL-2.0
/* Writing a transport header, or cutting a message up: the buffer can be too short. */

#include "rig.h"

__be32 *rig_xdr_reserve_space(struct rig_site *site, struct xdr_stream *xdr,
			      size_t bytes)
{
	if (rig_reach(site) == RIG_OVERFLOW)
		return NULL;
	return xdr_reserve_space(xdr, bytes);
}
EXPORT_SYMBOL_GPL(rig_xdr_reserve_space);

ssize_t rig_xdr_stream_encode_u32(struct rig_site *site, struct xdr_stream *xdr,
				  u32 word)
{
	if (rig_reach(site) == RIG_OVERFLOW)
		return -EMSGSIZE;
	return xdr_stream_encode_u32(xdr, word);
}
EXPORT_SYMBOL_GPL(rig_xdr_stream_encode_u32);

int rig_xdr_buf_subsegment(struct rig_site *site, const struct xdr_buf *whole,
			   struct xdr_buf *part, unsigned int start,
			   unsigned int length)
{
	if (rig_reach(site) == RIG_OVERFLOW)
		return -1;
	return xdr_buf_subsegment(whole, part, start, length);
}
EXPORT_SYMBOL_GPL(rig_xdr_buf_subsegment);
