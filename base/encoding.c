#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/file.h"

size_t ws_utf8_mark_length(const char *bytes, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return ws_bytes_start_with(bytes, size, mark) ? strlen(mark) : 0;
}

bool ws_has_utf16_mark(const char *bytes, size_t size)
{
    return ws_bytes_start_with(bytes, size, "\xff\xfe") || ws_bytes_start_with(bytes, size, "\xfe\xff");
}

static bool convert_utf16(const struct ws_text *text, struct ws_text *utf8)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return false;
    char *next = text->chars;
    size_t left = text->length;
    for (bool goes_on = true; goes_on;) {
        char chunk[1 << 14], *end = chunk;
        size_t room = sizeof chunk;
        goes_on = iconv(converter, &next, &left, &end, &room) == (size_t)-1 && errno == E2BIG;
        ws_text_append(utf8, chunk, end - chunk);
    }
    iconv_close(converter);
    return left == 0;
}

static void convert_lone_returns(struct ws_text *text)
{
    if (!text->length || memchr(text->chars, '\n', text->length))
        return;
    for (size_t i = 0; i < text->length; i++) {
        if (text->chars[i] == '\r')
            text->chars[i] = '\n';
    }
}

void ws_text_decode(struct ws_text *text)
{
    size_t mark = ws_utf8_mark_length(text->chars, text->length);
    if (mark) {
        memmove(text->chars, text->chars + mark, text->length - mark);
        ws_text_cut(text, text->length - mark);
    } else if (ws_has_utf16_mark(text->chars, text->length)) {
        struct ws_text utf8 = {0};
        bool is_converted = convert_utf16(text, &utf8);
        ws_text_free(is_converted ? text : &utf8);
        if (is_converted)
            *text = utf8;
    }
    convert_lone_returns(text);
}

enum ws_status ws_read_text_file(const char *path, struct ws_text *text, struct ws_error *error)
{
    enum ws_status status = ws_read_file(path, text, error);
    if (status == WS_OK)
        ws_text_decode(text);
    return status;
}
