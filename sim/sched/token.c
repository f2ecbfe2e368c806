/* Tokens: POLICY VERSION "-" SEED, and then fields, each a dot, a letter and its value. docs/formats.md has
 * the format. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "sim/sched/conflicts.h"

const char *const ws_policy_names[WS_POLICY_COUNT] = {
#define POLICY(id, name, version, summary) name,
    WS_POLICIES(POLICY)
#undef POLICY
};

static const unsigned policy_versions[WS_POLICY_COUNT] = {
#define POLICY(id, name, version, summary) version,
    WS_POLICIES(POLICY)
#undef POLICY
};

/* A number is its digits in base 31, lowest first. All but the last come from the alphabet's second half. */
static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
enum { BASE = 31, CHOICE_FIELDS = 6, CHECK_RANGE = BASE * BASE };

static void put_number(struct ws_text *token, uint64_t number)
{
    for (; number >= BASE; number /= BASE)
        ws_text_append(token, &alphabet[BASE + number % BASE], 1);
    ws_text_append(token, &alphabet[number], 1);
}

static bool take_number(const char **text, uint64_t *number)
{
    *number = 0;
    for (unsigned __int128 weight = 1;; weight *= BASE) {
        const char *digit = **text ? strchr(alphabet, **text) : NULL;
        if (!digit || weight > UINT64_MAX || *number + weight * ((digit - alphabet) % BASE) > UINT64_MAX)
            return false;
        *number += weight * ((digit - alphabet) % BASE);
        ++*text;
        if (digit - alphabet < BASE)
            return true;
    }
}

/* A list ends with this, so that one which was cut short or mistyped is refused, and not run as another. */
static uint64_t check_number(const ws_choices *choices)
{
    uint64_t hash = choices->count;
    WS_VEC_EACH (choice, choices) {
        const uint64_t fields[CHOICE_FIELDS] = {choice->kind, choice->launch, choice->block,
                                                choice->warp, choice->step,   choice->value};
        for (size_t i = 0; i < CHOICE_FIELDS; i++)
            hash = ws_hash_mix(hash, fields[i]);
    }
    return hash % CHECK_RANGE;
}

static void put_choices(struct ws_text *token, const ws_choices *choices)
{
    ws_text_printf(token, ".c");
    put_number(token, choices->count);
    WS_VEC_EACH (choice, choices) {
        const uint64_t fields[CHOICE_FIELDS] = {choice->kind, choice->launch, choice->block,
                                                choice->warp, choice->step,   choice->value};
        for (size_t i = 0; i < CHOICE_FIELDS; i++)
            put_number(token, fields[i]);
    }
    put_number(token, check_number(choices));
}

static bool take_choices(const char **text, ws_choices *choices)
{
    uint64_t count, check;
    if (choices->count || !take_number(text, &count))
        return false;
    while (count--) {
        uint64_t fields[CHOICE_FIELDS];
        for (size_t i = 0; i < CHOICE_FIELDS; i++) {
            if (!take_number(text, &fields[i]))
                return false;
        }
        if (fields[0] >= WS_CHOICE_KINDS || fields[3] > UINT32_MAX)
            return false;
        WS_VEC_PUSH(choices,
                    (struct ws_choice){fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]});
    }
    return take_number(text, &check) && check == check_number(choices);
}

static bool may_have_choices(const struct ws_schedule *schedule)
{
    bool all_by_hand = schedule->choices.count;
    WS_VEC_EACH (choice, &schedule->choices)
        all_by_hand &= ws_is_by_hand(choice->kind);
    return schedule->policy == WS_POLICY_FORCED || all_by_hand;
}

void ws_schedule_format(const struct ws_schedule *schedule, struct ws_text *token)
{
    ws_text_printf(token, "%s%u-%" PRIu64, ws_policy_names[schedule->policy],
                   policy_versions[schedule->policy], schedule->seed);
    if (schedule->is_weak)
        ws_text_printf(token, ".w");
    if (schedule->reconvergence == WS_RECONVERGE_STACK)
        ws_text_printf(token, ".s");
    if (schedule->launch != WS_EVERY_LAUNCH)
        ws_text_printf(token, ".l%" PRId64, schedule->launch);
    if (schedule->policy == WS_POLICY_AIM && schedule->aim.first)
        ws_text_printf(token, ".a%06x%06x", schedule->aim.first, schedule->aim.second);
    if (schedule->choices.count && may_have_choices(schedule))
        put_choices(token, &schedule->choices);
    if (schedule->program)
        ws_text_printf(token, ".p%06x", schedule->program);
}

static bool take_decimal(const char **text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    bool is_number = isdigit((uint8_t) * *text) && errno == 0;
    *text = end;
    return is_number;
}

/* Six hexadecimal digits. */
static bool take_site(const char **text, uint32_t *number)
{
    static const char digits[] = "0123456789abcdef";
    *number = 0;
    for (int i = 0; i < WS_SITE_BITS / 4; i++, ++*text) {
        const char *digit = **text ? strchr(digits, **text) : NULL;
        if (!digit)
            return false;
        *number = *number << 4 | (uint32_t)(digit - digits);
    }
    return true;
}

static bool take_field(const char **text, struct ws_schedule *schedule)
{
    uint64_t launch;
    switch (*(*text)++) {
    case 'w':
        schedule->is_weak = true;
        return true;
    case 's':
        schedule->reconvergence = WS_RECONVERGE_STACK;
        return true;
    case 'l':
        schedule->launch =
            take_decimal(text, &launch) && launch <= INT64_MAX ? (int64_t)launch : WS_EVERY_LAUNCH;
        return schedule->launch != WS_EVERY_LAUNCH;
    case 'a':
        return schedule->policy == WS_POLICY_AIM && take_site(text, &schedule->aim.first) &&
               take_site(text, &schedule->aim.second);
    case 'c':
        return take_choices(text, &schedule->choices) && may_have_choices(schedule);
    case 'p':
        return take_site(text, &schedule->program) && schedule->program;
    default:
        return false;
    }
}

/* WS_POLICY_COUNT if the token starts with no policy's name. */
static enum ws_policy_id policy_of(const char *token)
{
    enum ws_policy_id policy = 0;
    while (policy < WS_POLICY_COUNT && !(ws_starts_with(token, ws_policy_names[policy]) &&
                                         isdigit((uint8_t)token[strlen(ws_policy_names[policy])])))
        policy++;
    return policy;
}

enum ws_status ws_schedule_parse(const char *token, struct ws_schedule *schedule, struct ws_error *error)
{
    *schedule = (struct ws_schedule){.policy = policy_of(token), .launch = WS_EVERY_LAUNCH};
    if (schedule->policy == WS_POLICY_COUNT) {
        ws_fail(error, WS_BAD_INPUT, "`%.80s` is not a schedule token that this warpsim knows", token);
        return ws_error_help(error,
                             "a token looks like `pct1-17`; `warpsim fuzz` prints one with each failure");
    }
    const char *name = ws_policy_names[schedule->policy], *text = token + strlen(name);
    uint64_t version;
    bool is_whole = take_decimal(&text, &version);
    if (is_whole && version > policy_versions[schedule->policy]) {
        ws_fail(error, WS_BAD_INPUT,
                "the schedule token is for version %" PRIu64
                " of policy `%s`, and this warpsim has version %u",
                version, name, policy_versions[schedule->policy]);
        return ws_error_help(error, "use the release that printed it, or a later one");
    }
    is_whole = is_whole && version && *text++ == '-' && take_decimal(&text, &schedule->seed);
    while (is_whole && *text)
        is_whole = *text++ == '.' && take_field(&text, schedule);
    if (is_whole)
        return WS_OK;
    ws_schedule_free(schedule);
    ws_fail(error, WS_BAD_INPUT, "the schedule token `%.80s` is damaged or cut short", token);
    return ws_error_help(error, "copy it whole from the report");
}

void ws_schedule_free(struct ws_schedule *schedule)
{
    WS_VEC_FREE(&schedule->choices);
}
