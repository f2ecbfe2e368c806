#include "sim/parallel/diary.h"

enum { FIRST_CAPACITY = 16 << 10 };

void ws_diary_clear(struct ws_diary *diary)
{
    diary->size = 0;
    ws_overlay_clear(&diary->overlay);
    ws_forget_origins(&diary->origins);
}

void ws_diary_free(struct ws_diary *diary)
{
    free(diary->bytes);
    ws_overlay_free(&diary->overlay);
    ws_forget_origins(&diary->origins);
}

void ws_diary_grow(struct ws_diary *diary, size_t more)
{
    diary->capacity = WS_MAX(diary->capacity * 2, FIRST_CAPACITY) + more;
    diary->bytes = ws_realloc(diary->bytes, diary->capacity, 1);
}

#define INTERLEAVE(type, register_type)                  \
    for (unsigned lane = 0; lane < WS_WARP_SIZE; lane++) \
    ((type *)room)[lane * elements + element] = ((const register_type *)source)[lane]

const uint8_t *ws_stored_bytes(const struct ws_memory_op *access, const uint8_t *sources,
                               uint8_t room[WS_LARGEST_ACCESS])
{
    size_t size = access->form.element_size, elements = access->elements;
    if (elements == 1 && size >= sizeof(uint32_t))
        return sources;
    for (size_t element = 0; element < elements; element++) {
        const uint8_t *source = sources + element * ws_source_bytes(access);
        if (size == sizeof(uint64_t))
            INTERLEAVE(uint64_t, uint64_t);
        else if (size == sizeof(uint32_t))
            INTERLEAVE(uint32_t, uint32_t);
        else if (size == sizeof(uint16_t))
            INTERLEAVE(uint16_t, uint32_t);
        else
            INTERLEAVE(uint8_t, uint32_t);
    }
    return room;
}
