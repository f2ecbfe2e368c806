/* A structure travels as it lies in memory, and then what its pointers lead to. */
#include "tools/debug/protocol.h"

#include "tools/wire.h"

#define CARRY_STRINGS(wire, ...) carry_strings(wire, (const char **const[]){__VA_ARGS__, NULL})

#define CARRY_NOTES(wire, list, carry_pointers) \
    do {                                        \
        WS_CARRY_LIST(wire, list);              \
        WS_VEC_EACH (note, list) {              \
            WS_CARRY(wire, *note);              \
            carry_pointers(wire, note);         \
        }                                       \
    } while (0)

struct ws_point ws_point_copy(struct ws_point point, struct ws_arena *arena)
{
    point.where.file = ws_arena_strdup(arena, point.where.file);
    point.where.function = ws_arena_strdup(arena, point.where.function);
    point.expression = ws_arena_strdup(arena, point.expression);
    point.condition = ws_arena_strdup(arena, point.condition);
    return point;
}

static void carry_strings(struct ws_wire *wire, const char **const *fields)
{
    for (; *fields; fields++)
        ws_carry_string(wire, *fields);
}

static void carry_code(struct ws_wire *wire, struct ws_code_note *code)
{
    CARRY_STRINGS(wire, &code->function, &code->file, &code->ptx_file, &code->ptx_text, &code->arguments);
}

static void carry_launch(struct ws_wire *wire, struct ws_debugged_launch *launch)
{
    ws_carry_string(wire, &launch->kernel);
}

static void carry_warp(struct ws_wire *wire, struct ws_warp_note *warp)
{
    ws_carry_string(wire, &warp->awaited);
    carry_code(wire, &warp->code);
}

static void carry_path(struct ws_wire *wire, struct ws_path_note *path)
{
    ws_carry_string(wire, &path->awaited);
    carry_code(wire, &path->code);
    carry_code(wire, &path->rejoin);
    carry_code(wire, &path->split);
}

static void carry_barrier(struct ws_wire *wire, struct ws_barrier_note *barrier)
{
    carry_code(wire, &barrier->code);
}

static void carry_flight(struct ws_wire *wire, struct ws_flight_note *flight)
{
    CARRY_STRINGS(wire, &flight->to, &flight->from, &flight->mbarrier);
    carry_code(wire, &flight->code);
}

static void carry_mbarrier(struct ws_wire *wire, struct ws_mbarrier_note *mbarrier)
{
    ws_carry_string(wire, &mbarrier->name);
    carry_code(wire, &mbarrier->code);
}

static void carry_value(struct ws_wire *wire, struct ws_value_note *value)
{
    CARRY_STRINGS(wire, &value->name, &value->type, &value->text, &value->expression);
}

static void carry_touch(struct ws_wire *wire, struct ws_touch_note *touch)
{
    CARRY_STRINGS(wire, &touch->name, &touch->before, &touch->after);
}

static void carry_access(struct ws_wire *wire, struct ws_access_note *access)
{
    CARRY_STRINGS(wire, &access->call, &access->kernel);
    carry_code(wire, &access->code);
}

static void carry_copy(struct ws_wire *wire, struct ws_copy_note *copy)
{
    ws_carry_string(wire, &copy->oldest);
    carry_code(wire, &copy->store);
}

static void carry_request(struct ws_wire *wire, struct ws_request *request)
{
    struct ws_point *point = &request->point;
    WS_CARRY(wire, *request);
    ws_wire_require(wire, request->kind < WS_REQUEST_KINDS);
    CARRY_STRINGS(wire, &request->where.file, &request->where.function, &request->text, &point->where.file,
                  &point->where.function, &point->expression, &point->condition);
}

static void carry_reply(struct ws_wire *wire, struct ws_reply *reply)
{
    WS_CARRY(wire, *reply);
    ws_wire_require(wire, reply->halt < WS_HALT_IN_HOST);
    if (reply->error && !wire->out)
        reply->error = WS_ARENA_NEW(&wire->store->arena, struct ws_error, 1);
    if (reply->error)
        WS_CARRY(wire, *reply->error);
    ws_carry_string(wire, &reply->text);
    WS_CARRY_LIST(wire, &reply->points);
    WS_VEC_EACH (number, &reply->points)
        WS_CARRY(wire, *number);
    carry_launch(wire, &reply->standpoint.launch);
    carry_warp(wire, &reply->standpoint.warp);
    carry_path(wire, &reply->standpoint.path);
    CARRY_NOTES(wire, &reply->standpoint.frames, carry_code);
    CARRY_NOTES(wire, &reply->code, carry_code);
    CARRY_NOTES(wire, &reply->launches, carry_launch);
    CARRY_NOTES(wire, &reply->warps, carry_warp);
    CARRY_NOTES(wire, &reply->paths, carry_path);
    CARRY_NOTES(wire, &reply->barriers, carry_barrier);
    WS_CARRY_LIST(wire, &reply->members);
    WS_VEC_EACH (member, &reply->members)
        WS_CARRY(wire, *member);
    CARRY_NOTES(wire, &reply->flights, carry_flight);
    CARRY_NOTES(wire, &reply->mbarriers, carry_mbarrier);
    CARRY_NOTES(wire, &reply->values, carry_value);
    CARRY_NOTES(wire, &reply->touches, carry_touch);
    CARRY_NOTES(wire, &reply->accesses, carry_access);
    CARRY_NOTES(wire, &reply->copies, carry_copy);
}

void ws_request_encode(struct ws_request request, struct ws_text *out)
{
    carry_request(&(struct ws_wire){.out = out}, &request);
}

void ws_reply_encode(struct ws_reply reply, struct ws_text *out)
{
    carry_reply(&(struct ws_wire){.out = out}, &reply);
}

bool ws_request_decode(struct ws_debug_note bytes, struct ws_message_store *store, struct ws_request *request)
{
    struct ws_wire wire = {.next = bytes.bytes, .end = bytes.bytes + bytes.size, .store = store};
    *request = (struct ws_request){0};
    carry_request(&wire, request);
    return !wire.garbled && wire.next == wire.end;
}

bool ws_reply_decode(struct ws_debug_note bytes, struct ws_message_store *store, struct ws_reply *reply)
{
    struct ws_wire wire = {.next = bytes.bytes, .end = bytes.bytes + bytes.size, .store = store};
    *reply = (struct ws_reply){0};
    carry_reply(&wire, reply);
    return !wire.garbled && wire.next == wire.end;
}
