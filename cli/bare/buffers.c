#include "cli/bare/buffers.h"

#include <ctype.h>
#include <inttypes.h>

#include "cli/bare/kernel.h"
#include "cli/bare/layout.h"

/* New memory is zero already, and takes no host memory until it is written. */
#define LARGEST_WRITTEN_ZEROS (UINT64_C(1) << 30)

/* Through the stream, so that the checkers see these bytes being written, as they would in a program. */
static void upload(struct ws_buffers *buffers, struct ws_allocation *allocation, const void *bytes,
                   uint64_t size)
{
    struct ws_stream *stream = ws_legacy_stream(buffers->device);
    struct ws_span to = {allocation, allocation->address, size}, from = {NULL, (uintptr_t)bytes, size};
    if (size && bytes)
        ws_stream_copy(stream, &(struct ws_copy){to, from, size, 1}, (struct ws_host_call){0});
    else if (size)
        ws_stream_fill(stream, &(struct ws_fill){to, size, 1, 0}, (struct ws_host_call){0});
}

const char *ws_buffer_title(struct ws_arena *arena, const char *label)
{
    return isdigit((uint8_t)label[0]) ? ws_arena_printf(arena, "argument %s", label) : label;
}

/* Writes the new buffer's address to `pointer`. */
static enum ws_status allocate(struct ws_buffers *buffers, const struct ws_number_array *array,
                               const char *label, uint8_t *pointer)
{
    struct ws_buffer buffer = {label, ws_buffer_title(buffers->parser.arena, label), *array, NULL, 0};
    struct ws_memory_request request = {
        .kind = WS_MEMORY_DEVICE, .size = ws_array_size(array), .name = buffer.title};
    if (!request.size) {
        ws_fail(buffers->parser.error, WS_BAD_INPUT, "the buffer is empty");
        return ws_error_help(buffers->parser.error, "pass `null` for a pointer to nothing");
    }
    if (!(buffer.allocation = ws_device_allocate(buffers->device, &request)))
        return ws_fail(buffers->parser.error, WS_LIMIT, "the device has no room for %" PRIu64 " bytes",
                       request.size);
    buffer.allocation->element = array->type->name;
    if (!array->bytes && !array->is_undefined && request.size > LARGEST_WRITTEN_ZEROS)
        ws_shadow_define(buffer.allocation->shadow, 0, request.size);
    else if (!array->is_undefined)
        upload(buffers, buffer.allocation, array->bytes, request.size);
    memcpy(pointer, &buffer.allocation->address, sizeof buffer.allocation->address);
    WS_VEC_PUSH(&buffers->all, buffer);
    return WS_OK;
}

/* `bytes` are zero. */
static enum ws_status place(struct ws_buffers *buffers, const struct ws_given_value *value, const char *label,
                            uint8_t *bytes)
{
    if (value->kind == WS_VALUE_ARRAY && !value->is_inline)
        return allocate(buffers, &value->array, label, bytes);
    if (value->array.bytes)
        memcpy(bytes, value->array.bytes, ws_array_size(&value->array));
    uint64_t offset = 0;
    unsigned index = 0;
    for (const struct ws_given_value *field = value->first_field; field; field = field->next_field) {
        offset = ws_field_offset(field, offset);
        if (place(buffers, field, ws_arena_printf(buffers->parser.arena, "%s.%u", label, index++),
                  bytes + offset) != WS_OK)
            return buffers->parser.error->status;
        offset += ws_value_size(field);
    }
    return WS_OK;
}

/* Says which option an error is about, and keeps the rest of it. */
static enum ws_status blame(struct ws_error *error, const char *subject, const char *text)
{
    struct ws_error headline;
    ws_fail(&headline, error->status, "%s (`%.60s%s`): %s", subject, text, strlen(text) > 60 ? "..." : "",
            error->message);
    memcpy(error->message, headline.message, sizeof error->message);
    return error->status;
}

const void *ws_bind_arguments(struct ws_buffers *buffers, const struct ptx_function *kernel,
                              const ws_words *arguments)
{
    struct ws_arena *arena = buffers->parser.arena;
    struct ws_error *error = buffers->parser.error;
    const struct ptx_module *module = ws_program_module(buffers->program);
    const char *signature = ws_describe_parameters(arena, module, kernel);
    if (arguments->count != kernel->parameter_count) {
        ws_fail(error, WS_BAD_INPUT, "the kernel has %u parameter%s, but %zu `--arg` %s given",
                kernel->parameter_count, ws_plural(kernel->parameter_count), arguments->count,
                arguments->count == 1 ? "was" : "were");
        ws_error_help(error, "%s; give each as in `--arg u32=4` or `--arg 'f32[256]=iota'`", signature);
        return NULL;
    }
    uint8_t *bytes = ws_arena_alloc(arena, kernel->parameter_bytes + 1);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const struct ptx_variable *parameter = ws_kernel_parameter(module, kernel, i);
        const char *label = ws_arena_printf(arena, "%u", i);
        struct ws_given_value *value =
            ws_value_parse(&buffers->parser, arguments->items[i], ws_declared_type(parameter));
        if (!value || ws_fit_parameter(value, parameter, error) != WS_OK ||
            place(buffers, value, label, bytes + parameter->offset) != WS_OK) {
            blame(error, ws_buffer_title(arena, label), arguments->items[i]);
            if (!error->help[0] && !error->file[0])
                ws_error_help(error, "%s", signature);
            return NULL;
        }
    }
    return bytes;
}

static struct ws_buffer variable_buffer(struct ws_buffers *buffers, const struct ptx_variable *variable,
                                        const char *label, const struct ws_element_type *type)
{
    struct ws_allocation *allocation = ws_program_variable(buffers->program, variable);
    const char *declared = allocation->element ? allocation->element : ptx_type_info(variable->type)->name;
    type = type ? type : ws_element_type_named(declared, strlen(declared));
    type = type ? type : ws_element_type_named("b8", 2);
    return (struct ws_buffer){
        label, label, {.type = type, .count = variable->size / type->size}, allocation, 0};
}

enum ws_status ws_bind_symbol(struct ws_buffers *buffers, const char *assignment)
{
    struct ws_arena *arena = buffers->parser.arena;
    struct ws_error *error = buffers->parser.error;
    const char *name = ws_arena_strndup(arena, assignment, strcspn(assignment, "="));
    const char *text = assignment + strlen(name) + 1;
    const struct ptx_variable *variable =
        ws_choose_variable(ws_program_module(buffers->program), name, arena, error);
    if (!variable)
        return error->status;
    struct ws_given_value *value = ws_value_parse(&buffers->parser, text, ws_declared_type(variable));
    if (!value || ws_fit_variable(value, variable, error) != WS_OK)
        return blame(error, "`--symbol`", assignment);
    uint8_t *bytes = ws_arena_alloc(arena, ws_value_size(value));
    if (place(buffers, value, name, bytes) != WS_OK)
        return blame(error, "`--symbol`", assignment);
    struct ws_buffer buffer = variable_buffer(buffers, variable, name, value->array.type);
    buffer.allocation->element = buffer.array.type->name;
    upload(buffers, buffer.allocation, bytes, ws_value_size(value));
    WS_VEC_PUSH(&buffers->all, buffer);
    return WS_OK;
}

static enum ws_status find_labelled(struct ws_buffers *buffers, const char *label, struct ws_buffer *buffer)
{
    struct ws_arena *arena = buffers->parser.arena;
    struct ws_error *error = buffers->parser.error;
    const char *known = NULL;
    WS_VEC_EACH (candidate, &buffers->all) {
        if (strcmp(candidate->label, label) == 0) {
            *buffer = *candidate;
            return WS_OK;
        }
        known = known ? ws_arena_printf(arena, "%s, %s", known, candidate->label) : candidate->label;
    }
    if (isdigit((uint8_t)label[0])) {
        ws_fail(error, WS_BAD_INPUT, "there is no buffer `%s` to print or save", label);
        return ws_error_help(error, "arguments count from 0, and the buffers are: %s",
                             known ? known : "none");
    }
    const struct ptx_variable *variable =
        ws_choose_variable(ws_program_module(buffers->program), label, arena, error);
    if (!variable)
        return error->status;
    *buffer = variable_buffer(buffers, variable, label, NULL);
    return WS_OK;
}

/* `text` is "f32" or "f32[16]". */
static enum ws_status view_as(struct ws_buffer *buffer, const struct ws_element_type *type, const char *text,
                              struct ws_error *error)
{
    uint64_t room = (buffer->allocation->size - buffer->offset) / type->size, count = room;
    const char *bracket = strchr(text, '[');
    char *end = NULL;
    if (bracket && isdigit((uint8_t)bracket[1]))
        count = strtoull(bracket + 1, &end, 10);
    if (bracket && (!end || strcmp(end, "]") != 0 || count > room))
        return ws_fail(error, WS_BAD_INPUT, "`%s` does not fit %s, which has room for %s[%" PRIu64 "]", text,
                       buffer->title, type->name, room);
    buffer->array = (struct ws_number_array){.type = type, .count = count};
    return WS_OK;
}

enum ws_status ws_find_buffer(struct ws_buffers *buffers, const char *label, struct ws_buffer *buffer)
{
    const char *colon = strrchr(label, ':');
    if (!colon || colon == label || colon[-1] == ':')
        return find_labelled(buffers, label, buffer);
    struct ws_error *error = buffers->parser.error;
    const struct ws_element_type *type = ws_element_type_named(colon + 1, strcspn(colon + 1, "["));
    if (!type)
        return ws_fail(error, WS_BAD_INPUT, "`%s` is no type such as `f32` or `u8[16]`", colon + 1);
    if (find_labelled(buffers, ws_arena_strndup(buffers->parser.arena, label, colon - label), buffer) !=
        WS_OK)
        return error->status;
    return view_as(buffer, type, colon + 1, error);
}
