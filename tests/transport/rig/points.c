// SPDX-License-Identifier: GPL-2.0
/*
 * A point is the Nth time that a site is reached. Counting for each site keeps
 * a point's name the same whichever way the threads interleave.
 */

#include <linux/delay.h>
#include <linux/jhash.h>

#include "rig.h"

#define RIG_MOST_RULES		4
#define RIG_PERSISTENCE		16	/* calls that fail in a row */
#define RIG_QUIET_MS		50
#define RIG_LONGEST_HOLD	(2 * HZ)
#define RIG_UNPLUG_WINDOW	(HZ / 10)

struct rig_rule {
	enum rig_effect	effect;
	char		site[sizeof_field(struct rig_site, name)];
	u32		nth;
	u32		variant;
};

static const char *const rig_sides[] = {
	[RIG_CLIENT] = "client", [RIG_SERVER] = "server", [RIG_COMMON] = "common",
};

static const char *const rig_kinds[] = {
	[RIG_MEMORY]	 = "memory",
	[RIG_MAPPING]	 = "mapping",
	[RIG_RESOURCE]	 = "resource",
	[RIG_CM]	 = "cm",
	[RIG_POST]	 = "post",
	[RIG_XDR]	 = "xdr",
	[RIG_COMPLETION] = "completion",
	[RIG_EVENT]	 = "event",
	[RIG_WAIT]	 = "wait",
	[RIG_RELEASE]	 = "release",
};

static const char *const rig_effects[] = {
	[RIG_PASS]	= "pass",
	[RIG_FAIL]	= "fail",
	[RIG_PERSIST]	= "persist",
	[RIG_OVERFLOW]	= "overflow",
	[RIG_PARTIAL]	= "partial",
	[RIG_BREAK]	= "break",
	[RIG_LATE]	= "late",
	[RIG_SLOW]	= "slow",
	[RIG_UNPLUG]	= "unplug",
	[RIG_MOVE]	= "move",
};

/* Sites outlive the transport's module, so that a failed load can be swept. */
static struct rig_site rig_sites[512];
static u32 rig_site_count;
static u32 rig_visits;
static DEFINE_HASHTABLE(rig_site_table, 8);

static struct rig_rule rig_rules[RIG_MOST_RULES];
static u32 rig_rule_count;
static u32 rig_failures_left;
static enum rig_side rig_failing_side;

u32 rig_fired;		/* the number of rules that have */
u32 rig_variant;	/* of the last of them */

struct rig_site *rig_site_on(enum rig_side side, const char *function,
			     const char *call, enum rig_kind kind)
{
	u32 hash = jhash(call, strlen(call),
			 jhash(function, strlen(function), side));
	struct rig_site *site;

	guard(spinlock_irqsave)(&rig_lock);
	hash_for_each_possible(rig_site_table, site, node, hash)
		if (site->hash == hash)
			return site;
	if (WARN_ON_ONCE(rig_site_count == ARRAY_SIZE(rig_sites)))
		return rig_sites;

	site = &rig_sites[rig_site_count++];
	snprintf(site->name, sizeof(site->name), "%s:%s:%s", rig_sides[side],
		 function, call);
	site->hash = hash;
	site->side = side;
	site->kind = kind;
	hash_add(rig_site_table, &site->node, hash);
	return site;
}

/* @found spares the caller's later visits the search. */
struct rig_site *rig_site(struct rig_site **found, const char *file,
			  const char *function, const char *call,
			  enum rig_kind kind)
{
	struct rig_site *site = READ_ONCE(*found);
	enum rig_side side = RIG_CLIENT;

	if (site)
		return site;
	if (strstarts(file, "svc_"))
		side = RIG_SERVER;
	else if (!strcmp(file, "ib_client"))
		side = RIG_COMMON;
	site = rig_site_on(side, function, call, kind);
	WRITE_ONCE(*found, site);
	return site;
}
EXPORT_SYMBOL_GPL(rig_site);

static void rig_restart_counts(void)
{
	u32 i;

	for (i = 0; i < rig_site_count; i++) {
		rig_sites[i].reached = 0;
		rig_sites[i].longest_chain = 0;
	}
}

static bool rig_still_failing(const struct rig_site *site)
{
	return rig_failures_left && site->kind <= RIG_POST &&
	       (site->side == rig_failing_side || site->side == RIG_COMMON);
}

/**
 * rig_reach - Count a visit to a site
 * @site: the site
 *
 * Context: any. Where the caller cannot sleep, calls can only fail.
 *
 * Return: what is to happen here; never RIG_PERSIST. The caller acts on what it
 * knows, and hands the rest to rig_leave() after the real call.
 */
enum rig_effect rig_reach(struct rig_site *site)
{
	bool may_sleep = preemptible() && !rcu_preempt_depth();
	const struct rig_rule *rule;

	guard(spinlock_irqsave)(&rig_lock);
	cmpxchg(&rig_publisher, current, NULL);
	site->reached++;
	WRITE_ONCE(rig_visits, rig_visits + 1);
	if (rig_still_failing(site)) {
		rig_failures_left--;
		return RIG_FAIL;
	}

	rule = rig_rules + rig_fired;
	if (rig_fired >= rig_rule_count || rule->nth != site->reached ||
	    strcmp(rule->site, site->name))
		return RIG_PASS;

	pr_info("%s %s %u %u\n", rig_effects[rule->effect], rule->site, rule->nth,
		rule->variant);
	rig_fired++;
	rig_variant = rule->variant;
	rig_restart_counts();
	if (rule->effect == RIG_PERSIST) {
		rig_failures_left = RIG_PERSISTENCE - 1;
		rig_failing_side = site->side;
		return RIG_FAIL;
	}
	return may_sleep || rule->effect <= RIG_PARTIAL ? rule->effect : RIG_PASS;
}

/* No fixed time lets the others get as far as they can on every guest. */
static void rig_hold_until_quiet(void)
{
	unsigned long deadline = jiffies + RIG_LONGEST_HOLD;
	u32 visits;

	do {
		visits = READ_ONCE(rig_visits);
		msleep(RIG_QUIET_MS);
	} while (visits != READ_ONCE(rig_visits) && time_before(jiffies, deadline));
}

void rig_leave(enum rig_effect effect)
{
	if (effect == RIG_SLOW)
		rig_hold_until_quiet();
	else if (effect == RIG_UNPLUG)
		rig_unplug(RIG_UNPLUG_WINDOW);
}

void rig_pause(struct rig_site *site)
{
	rig_leave(rig_reach(site));
}
EXPORT_SYMBOL_GPL(rig_pause);

static int rig_parse_rule(const char *text, struct rig_rule *rule)
{
	char name[16];
	int effect;

	if (sscanf(text, " %15s %95s %u %u", name, rule->site, &rule->nth,
		   &rule->variant) < 3)
		return -EINVAL;
	effect = match_string(rig_effects, ARRAY_SIZE(rig_effects), name);
	if (effect < 0)
		return effect;
	rule->effect = effect;
	return 0;
}

/**
 * rig_arm - Replace the rules, and count afresh
 * @text: "EFFECT SITE N [VARIANT]" for each, separated by ";". A rule counts
 *	  from when the one before it fired.
 *
 * Return: 0 or -EINVAL.
 */
int rig_arm(char *text)
{
	struct rig_rule rules[RIG_MOST_RULES] = { };
	u32 count = 0;
	char *piece;

	while ((piece = strsep(&text, ";"))) {
		if (!*skip_spaces(piece))
			continue;
		if (count == RIG_MOST_RULES ||
		    rig_parse_rule(piece, &rules[count++]))
			return -EINVAL;
	}

	guard(spinlock_irqsave)(&rig_lock);
	memcpy(rig_rules, rules, sizeof(rules));
	rig_rule_count = count;
	rig_fired = 0;
	rig_failures_left = 0;
	rig_restart_counts();
	return 0;
}

/* A line for each site that was reached: name, kind, visits, longest chain */
void rig_show_points(struct seq_file *file)
{
	const struct rig_site *site;

	guard(spinlock_irqsave)(&rig_lock);
	for (site = rig_sites; site < rig_sites + rig_site_count; site++)
		if (site->reached)
			seq_printf(file, "%s %s %u %u\n", site->name,
				   rig_kinds[site->kind], site->reached,
				   site->longest_chain);
}
