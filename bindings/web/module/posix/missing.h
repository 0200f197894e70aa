/* What hats uses of POSIX and wasi-libc lacks. Every file of the module is compiled with this. */
#ifndef HATS_WEB_POSIX_MISSING_H
#define HATS_WEB_POSIX_MISSING_H

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/types.h>

char *realpath(const char *path, char *resolved);
int mkostemp(char *name, int flags);

/* Unlike POSIX's, this closes `fd`, as its one caller goes on to do. */
int dup2(int fd, int new_fd);

#define F_DUPFD_CLOEXEC 1030

struct rlimit {
    unsigned long long rlim_cur;
};
#define RLIMIT_AS 9
#define getrlimit(resource, limit) (-1)

/* Only code that the module never reaches calls these, so they are defined nowhere. */
char *mkdtemp(char *name);
int fchmod(int fd, mode_t mode);
int fchown(int fd, uid_t owner, gid_t group);
uid_t geteuid(void);

#endif
