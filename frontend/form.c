#include "frontend/form.h"

#include <assert.h>

#include "frontend/shape.h"
#include "frontend/unbuilt.h"

/* A spelling while it is worked out. */
struct reading {
    struct ptx_form *form;
    const struct ptx_row *rows[PTX_OPCODE_COUNT]; /* Those of its mnemonic. */
    uint32_t row_count;
    struct ptx_span modifier_words[PTX_MODIFIER_COUNT], type_words[PTX_MAX_TYPES];
    struct ws_text list; /* For a message. */
    struct ptx_fault fault;
};

static void gather_rows(struct ptx_forms *forms, struct reading *reading)
{
    for (enum ptx_opcode opcode = PTX_OP_UNUSABLE + 1; opcode < PTX_OPCODE_COUNT; opcode++) {
        if (!ptx_span_is(reading->form->mnemonic, ptx_row_texts[opcode].mnemonic))
            continue;
        if (!forms->rows[opcode]) {
            forms->rows[opcode] = WS_ARENA_NEW(&forms->arena, struct ptx_row, 1);
            bool is_well_formed = ptx_row_compile(opcode, forms->rows[opcode]);
            assert(is_well_formed);
        }
        reading->rows[reading->row_count++] = forms->rows[opcode];
    }
}

static bool some_row_allows(const struct reading *reading, enum ptx_modifier modifier)
{
    for (uint32_t i = 0; i < reading->row_count; i++) {
        if (ptx_modifiers_have(&reading->rows[i]->allowed, modifier))
            return true;
    }
    return false;
}

static bool read_suffix(struct reading *reading, struct ptx_span word)
{
    struct ptx_form *form = reading->form;
    struct ptx_span dotted = {word.text - 1, word.length + 1};
    enum ptx_type type = ptx_find_type(word);
    if (type != PTX_NONE && form->type_count < PTX_MAX_TYPES) {
        reading->type_words[form->type_count] = dotted;
        form->types[form->type_count++] = type;
        return true;
    }
    if (ptx_matrix_family_of(reading->rows[0]->opcode) && ptx_read_matrix_word(&form->matrix, word))
        return true;
    enum ptx_modifier modifier = ptx_find_modifier(word);
    if (modifier == PTX_MODIFIER_COUNT || !some_row_allows(reading, modifier))
        return PTX_INVALID(&reading->fault, dotted, "`%.*s` does not take `%.*s`", PTX_SHOW(form->mnemonic),
                           PTX_SHOW(dotted));
    if (ptx_modifiers_have(&form->modifiers, modifier))
        return PTX_INVALID(&reading->fault, dotted, "`%.*s` is given twice", PTX_SHOW(dotted));
    reading->modifier_words[modifier] = dotted;
    ptx_modifiers_add(&form->modifiers, modifier);
    return true;
}

static void derive_space_and_vector(struct ptx_form *form)
{
    static const struct {
        enum ptx_modifier modifier;
        enum ptx_space space;
        uint32_t vector;
    } meanings[] = {
        {PTX_MOD_GLOBAL, PTX_GLOBAL, 1},
        {PTX_MOD_CONST, PTX_CONST, 1},
        {PTX_MOD_SHARED, PTX_SHARED, 1},
        {PTX_MOD_SHARED_CTA, PTX_SHARED, 1},
        {PTX_MOD_SHARED_CLUSTER, PTX_SHARED, 1},
        {PTX_MOD_LOCAL, PTX_LOCAL, 1},
        {PTX_MOD_PARAM, PTX_PARAM, 1},
        {PTX_MOD_PARAM_ENTRY, PTX_PARAM, 1},
        {PTX_MOD_PARAM_FUNC, PTX_PARAM, 1},
        {PTX_MOD_V2, PTX_GENERIC, 2},
        {PTX_MOD_V4, PTX_GENERIC, 4},
        {PTX_MOD_V8, PTX_GENERIC, 8},
    };
    form->vector = 1;
    for (size_t i = 0; i < ARRAY_LEN(meanings); i++) {
        if (ptx_modifiers_have(&form->modifiers, meanings[i].modifier)) {
            form->space = WS_MAX(form->space, meanings[i].space);
            form->vector = WS_MAX(form->vector, meanings[i].vector);
        }
    }
}

static void derive_unusual_sources(struct ptx_form *form)
{
    struct ptx_span name = form->mnemonic;
    form->takes_specials = ptx_span_is(name, "mov") || ptx_span_is(name, "cvt");
    form->takes_addresses = ptx_span_is(name, "mov") || ptx_span_is(name, "cvta") ||
                            ptx_span_is(name, "mapa") || ptx_span_is(name, "getctarank");
}

/* How many of the leading type suffixes the row takes. */
static uint32_t types_taken(const struct ptx_row *row, const struct ptx_form *form)
{
    uint32_t count = 0;
    while (count < form->type_count && row->types[count] >> form->types[count] & 1)
        count++;
    return count;
}

static bool types_fit(const struct ptx_row *row, const struct ptx_form *form)
{
    return row->type_count == form->type_count && types_taken(row, form) == form->type_count;
}

static uint32_t count_common(const struct ptx_modifiers *a, const struct ptx_modifiers *b)
{
    uint32_t count = 0;
    for (size_t i = 0; i < ARRAY_LEN(a->bits); i++)
        count += __builtin_popcountll(a->bits[i] & b->bits[i]);
    return count;
}

/* The first group of which the form gives too many or too few, or NULL. */
static const struct ptx_group *unmet_group(const struct ptx_row *row, const struct ptx_form *form)
{
    for (const struct ptx_group *group = row->groups; group < row->groups + row->group_count; group++) {
        uint32_t given = count_common(&group->choices, &form->modifiers);
        if (given > 1 || (given == 0 && !group->is_optional))
            return group;
    }
    return NULL;
}

static uint32_t count_refused(const struct ptx_row *row, const struct ptx_form *form)
{
    return count_common(&form->modifiers, &form->modifiers) - count_common(&form->modifiers, &row->allowed);
}

static void list_word(struct reading *reading, const char *word, uint32_t left)
{
    ws_text_printf(&reading->list, "`.%s`%s", word, left > 1 ? ", " : left == 1 ? " or " : "");
}

static void explain_types(struct reading *reading)
{
    const struct ptx_form *form = reading->form;
    uint32_t at = 0;
    uint64_t expected = 0;
    for (uint32_t i = 0; i < reading->row_count; i++)
        at = WS_MAX(at, types_taken(reading->rows[i], form));
    for (uint32_t i = 0; i < reading->row_count && at < PTX_MAX_TYPES; i++)
        expected |= types_taken(reading->rows[i], form) == at ? reading->rows[i]->types[at] : 0;
    for (uint64_t rest = expected; rest; rest &= rest - 1)
        list_word(reading, ptx_type_info(__builtin_ctzll(rest))->name, __builtin_popcountll(rest) - 1);
    if (at == form->type_count)
        ptx_fault_set(&reading->fault, WS_INVALID_PTX, form->spelling, "`%.*s` lacks a type: expected %s",
                      PTX_SHOW(form->spelling), ws_text_chars(&reading->list));
    else
        ptx_fault_set(&reading->fault, WS_INVALID_PTX, reading->type_words[at],
                      "`%.*s` does not take type `%.*s` here: expected %s", PTX_SHOW(form->mnemonic),
                      PTX_SHOW(reading->type_words[at]), expected ? reading->list.chars : "no further type");
}

static void explain_group(struct reading *reading, const struct ptx_group *group)
{
    const struct ptx_form *form = reading->form;
    bool is_missing = count_common(&group->choices, &form->modifiers) == 0;
    const struct ptx_modifiers *shown = is_missing ? &group->choices : &form->modifiers;
    uint32_t left = count_common(&group->choices, shown);
    struct ptx_span at = form->spelling;
    for (enum ptx_modifier modifier = 0; modifier < PTX_MODIFIER_COUNT; modifier++) {
        if (!ptx_modifiers_have(&group->choices, modifier) || !ptx_modifiers_have(shown, modifier))
            continue;
        list_word(reading, ptx_modifier_spelling(modifier), --left);
        if (!is_missing && reading->modifier_words[modifier].text > at.text)
            at = reading->modifier_words[modifier];
    }
    ptx_fault_set(&reading->fault, WS_INVALID_PTX, at, "`%.*s` %s %s", PTX_SHOW(form->spelling),
                  is_missing ? "needs" : "may have only one of", ws_text_chars(&reading->list));
}

/* The row that comes nearest to fitting is taken to be the one that was meant. */
static void explain_misfit(struct reading *reading)
{
    const struct ptx_form *form = reading->form;
    const struct ptx_row *nearest = NULL;
    for (uint32_t i = 0; i < reading->row_count; i++) {
        const struct ptx_row *row = reading->rows[i];
        if (types_fit(row, form) && (!nearest || count_refused(row, form) < count_refused(nearest, form)))
            nearest = row;
    }
    if (!nearest) {
        explain_types(reading);
        return;
    }
    for (enum ptx_modifier modifier = 0; modifier < PTX_MODIFIER_COUNT; modifier++) {
        struct ptx_span word = reading->modifier_words[modifier];
        if (word.length && !ptx_modifiers_have(&nearest->allowed, modifier)) {
            ptx_fault_set(&reading->fault, WS_INVALID_PTX, word, "`%.*s` does not go with the rest of `%.*s`",
                          PTX_SHOW(word), PTX_SHOW(form->spelling));
            return;
        }
    }
    explain_group(reading, unmet_group(nearest, form));
}

static bool choose_rows(struct ptx_forms *forms, struct reading *reading)
{
    struct ptx_form *form = reading->form;
    struct ptx_span rest = form->spelling;
    form->mnemonic = ptx_span_split(&rest, '.');
    gather_rows(forms, reading);
    if (reading->row_count == 0)
        return PTX_INVALID(&reading->fault, form->mnemonic, "`%.*s` is not a PTX instruction",
                           PTX_SHOW(form->mnemonic));
    while (rest.length) {
        if (!read_suffix(reading, ptx_span_split(&rest, '.')))
            return false;
    }
    derive_space_and_vector(form);
    derive_unusual_sources(form);
    form->rows = WS_ARENA_NEW(&forms->arena, const struct ptx_row *, reading->row_count);
    for (uint32_t i = 0; i < reading->row_count; i++) {
        const struct ptx_row *row = reading->rows[i];
        if (types_fit(row, form) && count_refused(row, form) == 0 && !unmet_group(row, form))
            form->rows[form->row_count++] = row;
    }
    if (form->row_count == 0)
        explain_misfit(reading);
    else if (!ptx_settle_matrix(form, &reading->fault))
        form->row_count = 0;
    return form->row_count > 0;
}

/* Space, and so a comment, may come before any dot. */
static struct ptx_span without_spaces(struct ws_arena *arena, struct ptx_span written)
{
    char *text = ws_arena_alloc(arena, written.length);
    const char *end = written.text + written.length;
    uint32_t length = 0;
    for (const char *at = written.text; at < end; at++) {
        if ((at[0] == '/' && at[1] == '/') || at[0] == '#' || at[0] == '@')
            at = memchr(at, '\n', end - at);
        else if (at[0] == '/')
            at = (const char *)memmem(at + 2, end - at - 2, "*/", 2) + 1;
        else if (at[0] > ' ')
            text[length++] = at[0];
    }
    return (struct ptx_span){text, length};
}

static struct ptx_form *read_form(struct ptx_forms *forms, struct ptx_span written)
{
    struct ptx_form *form = WS_ARENA_NEW(&forms->arena, struct ptx_form, 1);
    struct reading reading = {.form = form};
    form->written = written;
    form->spelling = without_spaces(&forms->arena, written);
    if (!choose_rows(forms, &reading)) {
        if (ptx_is_unbuilt_instruction(form->spelling))
            ptx_fault_set(&reading.fault, WS_UNSUPPORTED, form->spelling,
                          "the instruction `%.*s` is not supported yet", PTX_SHOW(form->spelling));
        uint32_t offset =
            form->spelling.length == written.length ? reading.fault.at - form->spelling.text : 0;
        form->problem = (struct ptx_problem){reading.fault.status,
                                             ws_arena_strdup(&forms->arena, reading.fault.message), offset};
    }
    ws_text_free(&reading.list);
    return form;
}

const struct ptx_form *ptx_find_form(struct ptx_forms *forms, struct ptx_span written)
{
    uint64_t *cached = ws_map_at(&forms->by_hash, ptx_span_hash(written));
    if (!*cached || !ptx_span_equals(((const struct ptx_form *)*cached)->written, written))
        *cached = (uintptr_t)read_form(forms, written);
    return (const struct ptx_form *)*cached;
}

void ptx_forms_free(struct ptx_forms *forms)
{
    ws_map_free(&forms->by_hash);
    ws_arena_free(&forms->arena);
}
