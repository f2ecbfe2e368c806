#include "tools/fuzz/forks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void tell(int socket, struct ws_fork_news news)
{
    if (TEMP_FAILURE_RETRY(send(socket, &news, sizeof news, MSG_NOSIGNAL)) != sizeof news)
        _exit(WS_EXIT_CANNOT_RUN);
}

static void await_request(int socket)
{
    char request;
    if (TEMP_FAILURE_RETRY(recv(socket, &request, 1, 0)) != 1)
        _exit(EXIT_SUCCESS);
}

/* Returns true in the run, and false once it has ended. */
static bool fork_run(int socket)
{
    pid_t run = fork();
    if (run == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0);
        tell(socket, (struct ws_fork_news){WS_RUN_HAS_STARTED, getpid()});
        return true;
    }
    int status = 0;
    if (run < 0 || TEMP_FAILURE_RETRY(waitpid(run, &status, 0)) < 0)
        _exit(WS_EXIT_CANNOT_RUN);
    tell(socket, (struct ws_fork_news){WS_RUN_HAS_ENDED, status});
    return false;
}

void ws_forks_serve(int socket)
{
    do {
        await_request(socket);
    } while (!fork_run(socket));
}

/* Whether the test holds for a number that a folder of /proc lists, or the folder cannot be read. */
static bool any_listed(const char *path, bool (*holds)(int number))
{
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    bool found = false;
    for (struct dirent *entry; !found && (entry = readdir(folder));)
        found = entry->d_name[0] != '.' && holds((int)strtol(entry->d_name, NULL, 10));
    closedir(folder);
    return found;
}

static bool is_other_thread(int thread)
{
    return thread != gettid();
}

/* Runs that start afresh share such a file just as much. */
static bool is_inherited(int descriptor, const struct stat *info)
{
    char path[64];
    struct stat parents;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getppid(), descriptor);
    return stat(path, &parents) == 0 && parents.st_dev == info->st_dev && parents.st_ino == info->st_ino &&
           !(fcntl(descriptor, F_GETFD) & FD_CLOEXEC);
}

/* Copies share a file's position, and the command winds back only the standard three. */
static bool has_position(int descriptor)
{
    struct stat info;
    if (descriptor <= STDERR_FILENO)
        return lseek(descriptor, 0, SEEK_CUR) > 0;
    return fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && !is_inherited(descriptor, &info);
}

static bool ignores_children(void)
{
    struct sigaction action;
    return sigaction(SIGCHLD, NULL, &action) != 0 || action.sa_handler != SIG_DFL;
}

void ws_forks_take_over(int socket)
{
    if (!any_listed("/proc/self/task", is_other_thread) && !any_listed("/proc/self/fd", has_position) &&
        !ignores_children() && !fork_run(socket))
        ws_forks_serve(socket);
    close(socket);
}
