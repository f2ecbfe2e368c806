/* printf in a kernel. As on a GPU, each conversion is handed to the host's printf. The arguments lie in a
 * buffer, each promoted and at its natural alignment. */
#include <ctype.h>

#include "sim/run/call.h"

enum { LONGEST_TEXT = 1 << 24, WIDEST_FIELD = 1 << 16, NO_PRECISION = -1 };

struct printer {
    const struct ws_builtin_call *call;
    const char *format; /* What is left of it. */
    uint64_t next_argument;
    uint32_t converted;
    struct ws_text *out;
};

struct conversion {
    char flags[8];
    int width, precision;
    unsigned bits; /* Of an integer. */
    char type;
};

static bool take_argument(struct printer *printer, uint32_t size, uint64_t *value)
{
    uint64_t address = ws_align_up(printer->next_argument, size);
    printer->next_argument = address + size;
    printer->converted++;
    return ws_builtin_read(printer->call, address, size, value);
}

static bool parse_number(struct printer *printer, int *number)
{
    uint64_t value = 0;
    if (*printer->format == '*') {
        printer->format++;
        if (!take_argument(printer, sizeof(int32_t), &value))
            return false;
    }
    for (; isdigit((uint8_t)*printer->format); printer->format++)
        value = WS_MIN(value * 10 + (*printer->format - '0'), WIDEST_FIELD);
    *number = WS_MAX(WS_MIN((int32_t)value, WIDEST_FIELD), -WIDEST_FIELD);
    return true;
}

static bool parse_conversion(struct printer *printer, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = NO_PRECISION, .bits = 32};
    for (size_t count = 0; *printer->format && strchr("-+ #0", *printer->format); printer->format++) {
        if (!strchr(conversion->flags, *printer->format))
            conversion->flags[count++] = *printer->format;
    }
    if (!parse_number(printer, &conversion->width))
        return false;
    if (*printer->format == '.') {
        printer->format++;
        if (!parse_number(printer, &conversion->precision))
            return false;
    }
    for (; *printer->format && strchr("hlLzjt", *printer->format); printer->format++)
        conversion->bits = *printer->format == 'h' ? WS_MAX(conversion->bits / 2, 8) : 64;
    conversion->type = *printer->format;
    printer->format += conversion->type != '\0';
    return true;
}

/* The format is built from a fixed set of characters, and always takes a width and a precision. */
static void print_value(struct printer *printer, const struct conversion *conversion, const char *length, ...)
{
    struct ws_text format = {0};
    ws_text_printf(&format, "%%%s*.*%s%c", conversion->flags, length, conversion->type);
    va_list args;
    va_start(args, length);
    ws_text_vprintf(printer->out, format.chars, args);
    va_end(args);
    ws_text_free(&format);
}

static bool print_text(struct printer *printer, const struct conversion *conversion, uint64_t address)
{
    struct ws_text text = {0};
    size_t limit = conversion->precision < 0 ? LONGEST_TEXT : (size_t)conversion->precision;
    bool is_readable = !address || ws_builtin_read_text(printer->call, address, limit, &text);
    if (!address && limit >= strlen("(null)"))
        ws_text_printf(&text, "(null)");
    if (is_readable)
        print_value(printer, conversion, "", conversion->width, conversion->precision, ws_text_chars(&text));
    ws_text_free(&text);
    return is_readable;
}

static bool print_conversion(struct printer *printer, const struct conversion *conversion)
{
    bool is_integer = strchr("diouxX", conversion->type);
    bool is_word = conversion->type == 'c' || (is_integer && conversion->bits < 64);
    int width = conversion->width, precision = conversion->precision;
    union {
        uint64_t bits;
        double real;
    } value;
    if (!take_argument(printer, is_word ? sizeof(int32_t) : sizeof(int64_t), &value.bits))
        return false;

    unsigned spare = 64 - conversion->bits;
    if (conversion->type == 's')
        return print_text(printer, conversion, value.bits);
    if (conversion->type == 'c')
        print_value(printer, conversion, "", width, NO_PRECISION, (int)value.bits);
    else if (conversion->type == 'p')
        print_value(printer, conversion, "", width, NO_PRECISION, (void *)(uintptr_t)value.bits);
    else if (strchr("di", conversion->type))
        print_value(printer, conversion, "ll", width, precision, (long long)(value.bits << spare) >> spare);
    else if (is_integer)
        print_value(printer, conversion, "ll", width, precision,
                    (unsigned long long)value.bits << spare >> spare);
    else
        print_value(printer, conversion, "", width, precision, value.real);
    return true;
}

static bool print_format(struct printer *printer)
{
    for (;;) {
        const char *percent = strchrnul(printer->format, '%');
        ws_text_append(printer->out, printer->format, percent - printer->format);
        if (!*percent)
            return true;
        printer->format = percent + 1;
        struct conversion conversion;
        if (!parse_conversion(printer, &conversion))
            return false;
        if (conversion.type == '%')
            ws_text_append(printer->out, "%", 1);
        else if (!conversion.type || !strchr("cdiouxXpeEfFgGaAs", conversion.type))
            ws_text_append(printer->out, percent, printer->format - percent);
        else if (!print_conversion(printer, &conversion))
            return false;
    }
}

/* It returns how many arguments it took, or -1 for a null format. */
bool ws_builtin_vprintf(struct ws_builtin_call *call)
{
    call->result = UINT64_MAX;
    if (!call->arguments[0])
        return true;
    struct ws_text format = {0};
    bool is_readable = ws_builtin_read_text(call, call->arguments[0], LONGEST_TEXT, &format);
    struct printer printer = {
        .call = call,
        .format = ws_text_chars(&format),
        .next_argument = call->arguments[1],
        .out = &call->warp->block->grid->device->output.printed,
    };
    is_readable = is_readable && print_format(&printer);
    const struct ws_device_output *output = &call->warp->block->grid->device->output;
    if (output->ends_each_call && printer.out->length && printer.out->chars[printer.out->length - 1] != '\n')
        ws_text_append(printer.out, "\n", 1);
    call->result = printer.converted;
    ws_text_free(&format);
    return is_readable;
}
