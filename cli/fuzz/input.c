#include "cli/fuzz/input.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_all(int descriptor, const char *bytes, ssize_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= written) {
        if ((written = TEMP_FAILURE_RETRY(write(descriptor, bytes, size))) < 0)
            return false;
    }
    return true;
}

static _Noreturn void copy_input(int file, int pipe)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGTTIN, SIG_IGN); /* A campaign in the background gets no input, and does not stop for it. */
    char chunk[1 << 14];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk, sizeof chunk))) > 0;) {
        if (!write_all(file, chunk, size) || !write_all(pipe, chunk, size))
            break;
    }
    _exit(0);
}

static bool start_copier(struct ws_kept_input *input)
{
    int ends[2];
    if ((input->file = memfd_create("input", MFD_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t copier = fork();
    if (copier == 0)
        copy_input(input->file, ends[1]);
    input->copier = WS_MAX(copier, 0);
    bool has_started = copier > 0 && dup2(ends[0], STDIN_FILENO) >= 0;
    close(ends[0]);
    close(ends[1]);
    return has_started;
}

enum ws_status ws_input_record(struct ws_kept_input *input, struct ws_error *error)
{
    struct stat info;
    *input = (struct ws_kept_input){.file = -1};
    if (fstat(STDIN_FILENO, &info) != 0 && open("/dev/null", O_RDONLY) == STDIN_FILENO)
        info.st_mode = 0;
    if (S_ISREG(info.st_mode)) {
        input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        input->file = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    if (input->file >= 0 || start_copier(input))
        return WS_OK;
    return ws_fail(error, WS_LIMIT, "cannot keep standard input for later runs: %s", strerror(errno));
}

void ws_input_stop_recording(struct ws_kept_input *input)
{
    if (input->copier && kill(input->copier, SIGKILL) == 0)
        waitpid(input->copier, NULL, 0);
    input->copier = 0;
}

int ws_input_open(const struct ws_kept_input *input)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", input->file);
    return open(path, O_RDONLY | O_CLOEXEC);
}

void ws_input_close(struct ws_kept_input *input)
{
    if (input->file >= 0)
        close(input->file);
    input->file = -1;
}
