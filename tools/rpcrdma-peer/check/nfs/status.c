// SPDX-License-Identifier: GPL-2.0
/* The statuses of NFS and MOUNT that the check may meet. */

#include "client.h"

struct status {
	u32 number;
	bool is_limit; /* a server may say this to any legal request */
	const char *name;
};

static const struct status statuses[] = {
	{ STATUS_PERM, false, "PERM" },
	{ STATUS_NOENT, false, "NOENT" },
	{ 5, false, "IO" },
	{ STATUS_ACCES, false, "ACCES" },
	{ STATUS_EXIST, false, "EXIST" },
	{ 20, false, "NOTDIR" },
	{ 21, false, "ISDIR" },
	{ 22, false, "INVAL" },
	{ 27, true, "FBIG" },
	{ 28, true, "NOSPC" },
	{ STATUS_ROFS, false, "ROFS" },
	{ 63, true, "NAMETOOLONG" },
	{ 66, false, "NOTEMPTY" },
	{ 69, true, "DQUOT" },
	{ 70, false, "STALE" },
	{ 10001, false, "BADHANDLE" },
	{ STATUS_NOTSUPP, true, "NOTSUPP" },
	{ 10005, true, "TOOSMALL" },
	{ 10006, false, "SERVERFAULT" },
	{ 10007, true, "BADTYPE" },
	{ STATUS_DELAY, true, "DELAY" },
	{ STATUS_EXPIRED, false, "EXPIRED" },
	{ STATUS_GRACE, true, "GRACE" },
	{ 10016, false, "WRONGSEC" },
	{ 10018, true, "RESOURCE" },
	{ 10021, false, "MINOR_VERS_MISMATCH" },
	{ STATUS_STALE_CLIENTID, false, "STALE_CLIENTID" },
	{ 10025, false, "BAD_STATEID" },
	{ 10029, false, "SYMLINK" },
	{ 10032, true, "ATTRNOTSUPP" },
	{ 10036, false, "BADXDR" },
	{ 10039, true, "BADOWNER" },
	{ STATUS_OP_ILLEGAL, false, "OP_ILLEGAL" },
	{ 10052, false, "BADSESSION" },
	{ 10063, false, "SEQ_MISORDERED" },
	{ 10065, true, "REQ_TOO_BIG" },
	{ 10066, true, "REP_TOO_BIG" },
	{ 10067, true, "REP_TOO_BIG_TO_CACHE" },
	{ 10070, true, "TOO_MANY_OPS" },
};

static const struct status *find(u32 number)
{
	static const struct status other = { 0, false, "another error" };

	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		if (statuses[i].number == number)
			return &statuses[i];
	return &other;
}

const char *status_name(u32 status)
{
	return find(status)->name;
}

bool status_is_limit(u32 status)
{
	return find(status)->is_limit;
}
