#include "base/alloc.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { VECTOR_ALIGNMENT = 64, MAPPED_FROM = 128 << 10, HUGE_PAGES_FROM = 4 << 20 };

void ws_out_of_memory(void)
{
    fputs("warpsim: error: out of host memory\n", stderr);
    _exit(WS_EXIT_CANNOT_RUN);
}

static void *checked(void *memory)
{
    if (!memory)
        ws_out_of_memory();
    return memory;
}

void *ws_calloc(size_t count, size_t size)
{
    return checked(calloc(WS_MAX(count, 1), WS_MAX(size, 1)));
}

void *ws_realloc(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, WS_MAX(count, 1), WS_MAX(size, 1)));
}

char *ws_strdup(const char *text)
{
    return checked(strdup(text));
}

static void *try_alloc_aligned(size_t size)
{
    size = ws_align_up(WS_MAX(size, 1), VECTOR_ALIGNMENT);
    void *memory = aligned_alloc(VECTOR_ALIGNMENT, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *ws_alloc_aligned(size_t size)
{
    return checked(try_alloc_aligned(size));
}

void *ws_pages_map(size_t size)
{
    if (size < MAPPED_FROM)
        return try_alloc_aligned(size);
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGES_FROM)
        madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void ws_pages_unmap(void *pages, size_t size)
{
    if (size < MAPPED_FROM)
        free(pages);
    else if (pages)
        munmap(pages, size);
}
