/* SPDX-License-Identifier: GPL-2.0 */
/* An NFS client whose operations look the same in every version */
#ifndef CHECK_CLIENT_H
#define CHECK_CLIENT_H

#include <signal.h>

#include <nfs3.h>
#include <nfs4.h>

#include "check/rpc/call.h"

#define NFS_PROGRAM 100003
#define MOST_SLOTS 128
#define MOST_ACTIONS (2 * SRT_MAX_ITEMS + 1)
#define PRIVATE_MODE 0700
#define UNCHECKED 0
#define FILE_SYNC 2

/* Servers differ in what they count towards the size of a READDIR result. */
#define LISTING_SLACK 256

enum nfs_version {
	NFS_V3,
	NFS_V4_0,
	NFS_V4_1,
	NFS_V4_2,
	NFS_VERSIONS
};

/* Those that the check acts on; the versions agree on their numbers. */
enum nfs_status {
	STATUS_PERM = 1,
	STATUS_NOENT = 2,
	STATUS_ACCES = 13,
	STATUS_EXIST = 17,
	STATUS_ROFS = 30,
	STATUS_NOTSUPP = 10004,
	STATUS_DELAY = 10008,
	STATUS_EXPIRED = 10011,
	STATUS_GRACE = 10013,
	STATUS_STALE_CLIENTID = 10022,
	STATUS_OP_ILLEGAL = 10044,
};

struct target {
	struct address address;
	const char *export;
	u16 mount_port; /* or 0, to ask rpcbind */
	u64 timeout_ns;
	const volatile sig_atomic_t *interrupted;
};

struct handle {
	u32 length;
	char bytes[128];
};

struct export
{
	struct handle root;
	u32 largest_read;
	u32 largest_write;
};

enum verb {
	DO_LOOKUP,
	DO_SIZE,
	DO_READ,
	DO_WRITE,
	DO_READLINK,
	DO_SYMLINK,
	DO_CREATE, /* with NFSv4, only through the dialect's create_file */
	DO_MKDIR,
	DO_REMOVE,
	DO_RMDIR,
	DO_LIST,
	DO_GET_ACL, /* these two only with NFSv4 */
	DO_SET_ACL,
};

struct action {
	enum verb verb;
	struct handle *object; /* the directory, if there is a name */
	char *name;
	u64 offset; /* DO_LIST moves it, and the verifier, to the next entry */
	u64 verifier;
	u32 count;
	struct payload data;
	struct kvec acl; /* as a result, valid until the request's release */
	void (*visit)(void *context, const char *name);
	void *context;

	bool done;
	bool eof;
	u32 written;
	u64 size;
	struct payload result;
	struct handle found; /* NFSv3 need not return that of a new object */
	u32 operation;	     /* its index in a COMPOUND */
};

/* NFSv4's state. Before 4.1 there is a client id, and no session. */
struct session {
	char owner[64];
	u64 verifier;
	u64 client_id;
	bool has_client_id;
	u32 open_sequence;

	session_id4 id;
	bool exists;
	bool in_doubt;	      /* a slot's sequence is not known */
	u32 callback_program; /* set it to ask for a backchannel */
	bool has_backchannel;
	channel4 fore;
	u32 sequences[MOST_SLOTS];
	bool busy[MOST_SLOTS];
};

struct client {
	const struct target *target;
	struct link *link;
	enum nfs_version version;
	const struct dialect *dialect;
	AUTH *credential;
	struct session session;
	bool leaving; /* it cleans up, so an interruption no longer counts */
};

/* One RPC: a single action with NFSv3, any number with NFSv4, none for NULL */
struct request {
	struct client *client;
	struct call call;
	struct action actions[MOST_ACTIONS];
	u32 count;
	u32 status;

	union {
		handle3 handle;
		place3 place;
		read3_args read;
		write3_args write;
		create3_args create;
		mkdir3_args mkdir;
		symlink3_args symlink;
		readdir3_args readdir;
		compound4_args compound;
	} arguments;
	union {
		u_int status;
		getattr3_result getattr;
		lookup3_result lookup;
		readlink3_result readlink;
		read3_result read;
		write3_result write;
		made3_result made;
		remove3_result remove;
		readdir3_result readdir;
		fsinfo3_result fsinfo;
		compound4_result compound;
	} results;

	operation4 operations[MOST_OPERATIONS4];
	const struct handle *current;
	bool holds_slot;
};

/* What differs between NFSv3 and NFSv4. The last five may be NULL. */
struct dialect {
	u32 version;
	int (*find_export)(struct client *client, struct export *export,
			   struct srt_failure *failure);
	void (*add)(struct request *request, struct action *action);
	int (*interpret)(struct request *request, struct srt_failure *failure);

	int (*create_file)(struct client *client, struct action *action,
			   u32 *status, struct srt_failure *failure);
	int (*attach)(struct client *client, struct srt_failure *failure);
	void (*detach)(struct client *client);
	int (*begin)(struct request *request, struct srt_failure *failure);
	void (*end)(struct request *request, bool decoded);
};

extern const struct dialect nfs3_dialect, nfs4_dialect;
extern const char *const nfs_version_names[NFS_VERSIONS];

/* client.c */
u64 random_bits(void);
int client_open(struct client *client, const struct target *target,
		struct link *link, enum nfs_version version,
		struct srt_failure *failure);
int client_connect(struct client *client, const struct offer *offer,
		   struct srt_failure *failure);
void client_close(struct client *client);
u32 client_depth(const struct client *client);
int client_check_interruption(const struct client *client,
			      struct srt_failure *failure);
int client_do(struct client *client, struct action *action, u32 *status,
	      struct srt_failure *failure);
void handle_set(struct handle *handle, const char *bytes, u32 length);

/* request.c */
void request_init(struct request *request, struct client *client,
		  const struct srt_shape *shape);
struct action *request_add(struct request *request,
			   const struct action *action);
int request_start(struct request *request, struct srt_failure *failure);
int request_finish(struct request *request, struct srt_failure *failure);
int request_run(struct request *request, struct srt_failure *failure);
void request_release(struct request *request);
int request_fail(struct request *request, const char *operation, u32 status,
		 struct srt_failure *failure);

/* status.c */
const char *status_name(u32 status);
bool status_is_limit(u32 status);

/* mount.c */
int mount_export(const struct client *client, struct handle *root,
		 struct srt_failure *failure);

#endif /* CHECK_CLIENT_H */
