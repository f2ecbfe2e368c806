#include "cli/orphans.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cuda/entry.h"

/* Empty if the process has gone, or the system has no such file. */
static struct ws_text read_about(pid_t process, const char *name)
{
    char path[64];
    struct ws_text text = {0};
    struct ws_error unreadable;
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", (int)process, (int)process, name);
    ws_read_file(path, &text, &unreadable);
    return text;
}

static bool is_among(pid_t process, const ws_processes *processes)
{
    WS_VEC_EACH (known, processes) {
        if (*known == process)
            return true;
    }
    return false;
}

static ws_processes list_children(const ws_processes *left_out)
{
    ws_processes children = {0};
    struct ws_text list = read_about(getpid(), "children");
    char *rest = list.chars;
    for (pid_t child; rest && (child = (pid_t)strtol(rest, &rest, 10)) > 0;) {
        if (!is_among(child, left_out))
            WS_VEC_PUSH(&children, child);
    }
    ws_text_free(&list);
    return children;
}

void ws_orphans_adopt(struct ws_orphans *orphans)
{
    orphans->own = list_children(&(ws_processes){0});
    /* Those that could not be listed could not be collected either. */
    prctl(PR_SET_CHILD_SUBREAPER, access("/proc/thread-self/children", R_OK) == 0);
}

void ws_orphans_release(struct ws_orphans *orphans)
{
    prctl(PR_SET_CHILD_SUBREAPER, false);
    WS_VEC_FREE(&orphans->own);
}

void ws_orphans_reap(const struct ws_orphans *orphans, pid_t program)
{
    ws_processes children = list_children(&orphans->own);
    WS_VEC_EACH (child, &children) {
        if (*child != program)
            waitpid(*child, NULL, WNOHANG);
    }
    WS_VEC_FREE(&children);
}

static bool has_cuda(pid_t process)
{
    struct ws_text maps = read_about(process, "maps");
    bool has_simulator = strstr(ws_text_chars(&maps), WS_SIMULATOR_LIBRARY);
    ws_text_free(&maps);
    return has_simulator;
}

pid_t ws_orphan_with_cuda(const struct ws_orphans *orphans)
{
    ws_processes children = list_children(&orphans->own);
    pid_t found = 0;
    for (size_t i = 0; i < children.count && !found; i++)
        found = has_cuda(children.items[i]) ? children.items[i] : 0;
    WS_VEC_FREE(&children);
    return found;
}
