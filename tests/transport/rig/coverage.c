// SPDX-License-Identifier: GPL-2.0
/*
 * gcov's counters, on a kernel that has no support for them. Each of the
 * transport's files gets a .gcda file in debugfs, which adds up all its loads.
 */

#include <linux/debugfs.h>
#include <linux/unaligned.h>

#include "rig.h"

/* What GCC 12 and later emit for -fprofile-arcs */
#define GCC_COUNTER_KINDS	(8 + (__GNUC__ >= 14) + (__GNUC__ >= 15))
#define GCC_CONSTRUCTOR		"_sub_I_"

struct gcc_function {
	const void	*owner;
	u32		identity[3];
	struct {
		u32	count;
		u64	*taken;
	} arcs;
};

struct gcc_unit {
	u32				version;
	struct gcc_unit			*next;
	u32				stamp;
	u32				checksum;
	const char			*path;
	const void			*mergers[GCC_COUNTER_KINDS];
	u32				count;
	const struct gcc_function	**functions;
};

/* A .gcda file is its head, and then such a record for each function. */
struct gcda_head {
	u32	magic;
	u32	version;
	u32	stamp;
	u32	checksum;
};

struct gcda_function {
	u32	tag;
	u32	size;
	u32	identity[3];
	u32	arcs_tag;
	u32	arcs_size;
	u8	arcs[][sizeof(u64)];
};

#define GCDA_MAGIC	0x67636461
#define GCDA_FUNCTION	0x01000000
#define GCDA_ARCS	0x01a10000

struct rig_tally {
	struct list_head		node;
	struct debugfs_blob_wrapper	blob;
	char				name[NAME_MAX];
	struct gcda_head		head;
	u8				functions[];
};

static DEFINE_MUTEX(rig_coverage_lock);
static LIST_HEAD(rig_tallies);
static struct gcc_unit *rig_units;
static struct dentry *rig_coverage_directory;

static size_t rig_record_size(const struct gcc_function *function)
{
	return struct_size_t(struct gcda_function, arcs, function->arcs.count);
}

static struct rig_tally *rig_tally_of(const struct gcc_unit *unit)
{
	const char *name = kbasename(unit->path);
	struct rig_tally *tally;
	size_t size = 0;
	u32 i;

	list_for_each_entry(tally, &rig_tallies, node)
		if (!strcmp(tally->name, name))
			return tally->head.stamp == unit->stamp ? tally : NULL;

	for (i = 0; i < unit->count; i++)
		size += rig_record_size(unit->functions[i]);
	tally = kvzalloc(struct_size(tally, functions, size), GFP_KERNEL);
	if (!tally)
		return NULL;

	strscpy(tally->name, name);
	tally->head = (struct gcda_head){ GCDA_MAGIC, unit->version, unit->stamp,
					  unit->checksum };
	tally->blob.data = &tally->head;
	tally->blob.size = sizeof(tally->head) + size;
	debugfs_create_blob(name, 0400, rig_coverage_directory, &tally->blob);
	list_add(&tally->node, &rig_tallies);
	return tally;
}

static void rig_move_counts(const struct gcc_function *function,
			    struct gcda_function *record)
{
	u32 i;

	record->tag = GCDA_FUNCTION;
	record->size = sizeof(record->identity);
	memcpy(record->identity, function->identity, sizeof(record->identity));
	record->arcs_tag = GCDA_ARCS;
	record->arcs_size = function->arcs.count * sizeof(u64);

	for (i = 0; i < function->arcs.count; i++)
		put_unaligned_le64(get_unaligned_le64(record->arcs[i]) +
				   xchg(&function->arcs.taken[i], 0),
				   record->arcs[i]);
}

/* Bring the files up to date. Return: 0, or -ENOMEM. */
int rig_save_coverage(void)
{
	const struct gcc_unit *unit;

	guard(mutex)(&rig_coverage_lock);
	for (unit = rig_units; unit; unit = unit->next) {
		struct rig_tally *tally = rig_tally_of(unit);
		size_t at = 0;
		u32 i;

		if (!tally)
			return -ENOMEM;
		for (i = 0; i < unit->count; i++) {
			rig_move_counts(unit->functions[i],
					(void *)&tally->functions[at]);
			at += rig_record_size(unit->functions[i]);
		}
	}
	return 0;
}

/* Such a kernel runs no module's constructors, so they are found by name. */
static void rig_construct(const struct module *module)
{
	const struct mod_kallsyms *symbols =
		rcu_dereference_protected(module->kallsyms, true);
	const typeof(*symbols->symtab) *symbol;

	for (symbol = symbols->symtab;
	     symbol < symbols->symtab + symbols->num_symtab; symbol++)
		if (strstarts(symbols->strtab + symbol->st_name, GCC_CONSTRUCTOR))
			((ctor_fn_t)symbol->st_value)();
}

static int rig_module_changed(struct notifier_block *block, unsigned long state,
			      void *data)
{
	const struct module *module = data;

	if (strcmp(module->name, "rpcrdma"))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_GOING)
		WARN_ON(rig_save_coverage());

	guard(mutex)(&rig_coverage_lock);
	if (state == MODULE_STATE_COMING)
		rig_construct(module);
	if (state == MODULE_STATE_GOING)
		rig_units = NULL;
	return NOTIFY_OK;
}

static struct notifier_block rig_module_watch = {
	.notifier_call = rig_module_changed,
};

int rig_coverage_init(struct dentry *parent)
{
	rig_coverage_directory = debugfs_create_dir("coverage", parent);
	return register_module_notifier(&rig_module_watch);
}

/* The compiler's code refers to these three, and calls only the first. */

void __gcov_init(struct gcc_unit *unit)
{
	unit->next = rig_units;
	rig_units = unit;
}
EXPORT_SYMBOL_GPL(__gcov_init);

void __gcov_exit(void)
{
}
EXPORT_SYMBOL_GPL(__gcov_exit);

void __gcov_merge_add(u64 *counters, u32 count)
{
}
EXPORT_SYMBOL_GPL(__gcov_merge_add);
