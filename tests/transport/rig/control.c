// SPDX-License-Identifier: GPL-2.0
/*
 * The rig's files in debugfs. It cannot be unloaded, since devices keep
 * pointers into it: it is for guests that are thrown away.
 */

#include <linux/debugfs.h>

#include "rig.h"

#define RIG_LONGEST_COMMAND	512

struct rig_command {
	const char	*name;
	int		(*run)(char *text);
};

static int rig_audit_command(char *scope)
{
	if (strcmp(scope, "start"))
		return rig_audit(scope);
	rig_note_other_users();
	return 0;
}

static int rig_disturb_command(char *what)
{
	if (!strcmp(what, "move"))
		return rig_move_listener();
	if (strcmp(what, "unplug"))
		return -EINVAL;
	rig_unplug(0);
	return 0;
}

static int rig_save_command(char *what)
{
	return strcmp(what, "coverage") ? -EINVAL : rig_save_coverage();
}

static struct rig_command rig_commands[] = {
	{ "adapter",	rig_set_adapter },
	{ "arm",	rig_arm },
	{ "audit",	rig_audit_command },
	{ "disturb",	rig_disturb_command },
	{ "save",	rig_save_command },
};

static ssize_t rig_write(struct file *file, const char __user *from, size_t size,
			 loff_t *position)
{
	const struct rig_command *command = file->private_data;
	char *text;
	int ret;

	if (size > RIG_LONGEST_COMMAND)
		return -E2BIG;
	text = memdup_user_nul(from, size);
	if (IS_ERR(text))
		return PTR_ERR(text);
	ret = command->run(strim(text));
	kfree(text);
	return ret ?: size;
}

static const struct file_operations rig_command_fops = {
	.owner	= THIS_MODULE,
	.open	= simple_open,
	.write	= rig_write,
};

static int rig_points_show(struct seq_file *file, void *unused)
{
	rig_show_points(file);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(rig_points);

static int __init rig_init(void)
{
	struct dentry *directory;
	int ret = rig_adapter_init();
	size_t i;

	if (ret)
		return ret;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(rig_commands); i++)
		debugfs_create_file(rig_commands[i].name, 0200, directory,
				    &rig_commands[i], &rig_command_fops);
	debugfs_create_file("points", 0400, directory, NULL, &rig_points_fops);
	debugfs_create_u32("fired", 0400, directory, &rig_fired);
	debugfs_create_u32("bugs", 0400, directory, &rig_bugs);
	debugfs_create_u32("most_held", 0600, directory, &rig_most_held);
	debugfs_create_bool("watch_pages", 0600, directory, &rig_watch_pages);
	debugfs_create_bool("lenient", 0600, directory, &rig_lenient);
	return rig_coverage_init(directory);
}
module_init(rig_init);

MODULE_DESCRIPTION("Checks the RPC/RDMA transport's calls, and makes them fail");
MODULE_LICENSE("GPL");
