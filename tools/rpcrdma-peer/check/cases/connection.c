// SPDX-License-Identifier: GPL-2.0
/* Cases about a connection as a whole, and the first and the last of a run. */

#include "case.h"

void run_setup(struct trial *trial)
{
	trial->failure = trial->setup;
	trial_settle(trial);
}

void run_cleanup(struct trial *trial)
{
	trial->client->leaving = true;
	workspace_close(trial->workspace, trial->client, &trial->failure);
	trial_settle(trial);
}

void run_private_data(struct trial *trial)
{
	const struct link *link = trial->client->link;

	if (!link->greeted)
		srt_fail(&trial->failure, CHUNKS_REFUSED,
			 "the server sends no private data");
	else if (link->theirs.pd_flags & ~SRT_R_FLAG)
		srt_fail(
			&trial->failure, RULE_BROKEN,
			"the private data has reserved bits set, in flags 0x%02x (RFC 8797 4)",
			link->theirs.pd_flags);
	trial_settle(trial);
}

/* Those that the case's offer needs, if any; without them it is left out. */
bool trial_has_windows(struct trial *trial)
{
	const struct link *link = trial->client->link;

	if (!link->offer->windows || link_has_windows(link))
		return true;
	srt_fail(&trial->left_out, OUT_OF_REACH,
		 "this host's RDMA device has no memory windows of type 2");
	return false;
}

void run_invalidation(struct trial *trial)
{
	const struct link *link = trial->client->link;
	u64 before = link->invalidations;

	if (!trial_has_windows(trial))
		return;
	run_shapes(trial);
	if (link->invalidations > before)
		trial->facts.invalidates = YES;
	else if (!trial->failure.fa_status && !trial->facts.invalidates)
		trial->facts.invalidates = NO;
}

/* A case of its own, so that it does not hide which handles are invalidated. */
void run_consent(struct trial *trial)
{
	const struct link *link = trial->client->link;
	u64 before = link->invalidations;

	run_invalidation(trial);
	if (link->invalidations > before &&
	    !(link->theirs.pd_flags & SRT_R_FLAG))
		srt_fail(
			&trial->failure, RULE_BROKEN,
			"the server uses Send With Invalidate, but its own R flag is clear (RFC 8797 4.1)");
}
