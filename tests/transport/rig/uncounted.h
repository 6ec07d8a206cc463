/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Read after hooks.h when coverage is counted. These macros of the kernel's
 * branch on what is constant or on where an address lies, and gcov would take
 * that for a decision of the transport's. As functions they count as this file's.
 */

#ifndef RIG_UNCOUNTED_H
#define RIG_UNCOUNTED_H

#include <linux/bitops.h>
#include <linux/mm.h>

static inline bool rig_test_bit(unsigned long bit, const unsigned long *bits)
{
	return test_bit(bit, bits);
}

static inline void rig_set_bit(unsigned long bit, unsigned long *bits)
{
	__set_bit(bit, bits);
}

static inline struct page *rig_virt_to_page(const void *address)
{
	return virt_to_page(address);
}

static inline void *rig_page_address(const struct page *page)
{
	return page_address(page);
}

#undef __set_bit
#undef page_address
#undef test_bit
#undef virt_to_page

#define __set_bit	rig_set_bit
#define page_address	rig_page_address
#define test_bit	rig_test_bit
#define virt_to_page	rig_virt_to_page

#endif /* RIG_UNCOUNTED_H */
