/* The forms of `--arg`, and the files that fill a buffer. */
#include "base/file.h"
#include "cli/bare/layout.h"
#include "tests/command.h"

static void describe(const struct ws_given_value *value, struct ws_text *out)
{
    if (value->kind == WS_VALUE_STRUCT) {
        ws_text_printf(out, "{");
        for (const struct ws_given_value *field = value->first_field; field; field = field->next_field) {
            describe(field, out);
            ws_text_printf(out, "%s", field->next_field ? "; " : "");
        }
        ws_text_printf(out, "}");
    } else if (value->kind == WS_VALUE_NULL) {
        ws_text_printf(out, "null");
    } else if (!value->array.bytes) {
        ws_text_printf(out, "%u %s", (unsigned)value->array.count,
                       value->array.is_undefined ? "undefined" : "zeros");
    } else {
        ws_array_to_text(&value->array, UINT32_MAX, out);
        out->chars[--out->length] = '\0';
    }
}

/* The numbers, or "error: " and the message. */
static const char *evaluate(struct test *t, const char *text)
{
    struct ws_error error;
    struct ws_value_parser parser = {.arena = &t->arena, .error = &error};
    const struct ws_given_value *value = ws_value_parse(&parser, text, NULL);
    if (!value)
        return ws_arena_printf(&t->arena, "error: %s", error.message);
    struct ws_text out = {0};
    describe(value, &out);
    const char *description = ws_arena_strdup(&t->arena, out.chars);
    ws_text_free(&out);
    return description;
}

static void test_forms(struct test *t)
{
    static const char *const cases[][2] = {
        {"u32=1024", "1024"},
        {"u32=010", "10"},
        {"s8=-128", "-128"},
        {"i32=0xffffffff", "-1"},
        {"b16=-1", "65535"},
        {"u64=18446744073709551615", "18446744073709551615"},
        {"f32=0.1", "0.1"},
        {"f64=-inf", "-inf"},
        {"f32[3]=iota", "0 1 2"},
        {"f32[3]=zeros", "3 zeros"},
        {"f32[3]", "3 zeros"},
        {"f32[3]=undefined", "3 undefined"},
        {"s16[]=1,-2, 3", "1 -2 3"},
        {"f32[2]=[0.5,1e10]", "0.5 10000000000"},
        {"s32[2]=random(-3, -2)", "-3 -3"},
        {"null", "null"},
        {"{u32=4,f32[2]=iota}", "{4; 0 1}"},
        {"{u8[]=1,2,3, null, {f32=1,inline f32[1]=2}}", "{1 2 3; null; {1; 2}}"},
        {"u8=256", "error: `256` is no number of type u8"},
        {"u32=-1", "error: `-1` is no number of type u32"},
        {"s8=128", "error: `128` is no number of type s8"},
        {"u32=1.5", "error: `1.5` is no number of type u32"},
        {"u32=", "error: `` is no number of type u32"},
        {"f32=1e39", "error: `1e39` is no number of type f32"},
        {"f16=65520", "error: `65520` is no number of type f16"},
        {"float=1", "error: `float=1` does not start with a type"},
        {"{u32=1,int=2}", "error: `int=2` does not start with a type"},
        {"f32[]=iota", "error: `iota` needs a length, as in `f32[1024]=iota`"},
        {"f32[-1]=iota", "error: the buffer's length is not a whole number that memory could hold"},
        {"f64[1000000000]=iota", "error: only `zeros` and `undefined` can fill more than 4 GiB"},
        {"f32[3]=1,2", "error: the list has 2 numbers, not 3"},
        {"f32[3]=1,,2", "error: a number is missing before `,`"},
        {"u8[3]=random(5,5)", "error: `random(5,5)` needs two numbers of type u8, the smaller first"},
        {"{u32=4", "error: the struct does not end with `}`"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_EQ_TEXT(t, cases[i][0], evaluate(t, cases[i][0]), cases[i][1]);
}

/* The bits follow from IEEE 754's definitions. */
static void test_float_bits(struct test *t)
{
    static const struct {
        const char *type, *text;
        uint64_t want;
    } cases[] = {
        {"f16", "1", 0x3c00},      {"f16", "65504", 0x7bff},    {"f16", "0x1p-24", 0x0001},
        {"f16", "0x1p-25", 0},     {"f16", "2049", 0x6800},     {"f16", "2051", 0x6802},
        {"f16", "2047.9", 0x6800}, {"f16", "-0", 0x8000},       {"f16", "inf", 0x7c00},
        {"bf16", "-2", 0xc000},    {"bf16", "3.14159", 0x4049}, {"f32", "0.1", 0x3dcccccd},
        {"f32", "1e-45", 1},       {"f32", "nan", 0x7fc00000},  {"f64", "0.1", 0x3fb999999999999a},
        {"f64", "5e-324", 1},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        uint64_t bits = 0;
        const struct ws_element_type *type = ws_element_type_named(cases[i].type, strlen(cases[i].type));
        CHECK(t, cases[i].text, ws_element_parse(type, cases[i].text, &bits));
        CHECK_EQ_HEX(t, cases[i].text, bits, cases[i].want);
    }
}

static void test_random_covers_its_range_and_no_more(struct test *t)
{
    static const struct {
        const char *text;
        uint64_t lowest, highest;
    } cases[] = {{"u8[9999]=random(3,7)", 3, 6},
                 {"u8[9999]=random", 0, 255},
                 {"bf16[9999]=random(1,2)", 0x3f80, 0x3fff}};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_value_parser parser = {.arena = &t->arena, .error = &(struct ws_error){0}};
        const struct ws_number_array *array = &ws_value_parse(&parser, cases[i].text, NULL)->array;
        uint64_t lowest = UINT64_MAX, highest = 0;
        for (uint64_t at = 0; at < array->count; at++) {
            lowest = WS_MIN(lowest, ws_array_get(array, at));
            highest = WS_MAX(highest, ws_array_get(array, at));
        }
        CHECK_EQ_HEX(t, cases[i].text, lowest, cases[i].lowest);
        CHECK_EQ_HEX(t, cases[i].text, highest, cases[i].highest);
    }
}

#define BYTES(literal) literal, sizeof(literal) - 1
#define NPY(descr, order, shape) \
    "\x93NUMPY\x01\x00\x3a\x00{'descr': '" descr "', 'fortran_order': " order ", 'shape': " shape "}\n"

static void test_files(struct test *t)
{
    static const struct {
        const char *name, *type, *bytes;
        size_t size;
        const char *want;
    } cases[] = {
        {"lines.txt", "f32[]=", BYTES("# x\n1.5\n\n2 3\n"), "1.5 2 3"},
        {"windows.csv", "s32[4]=",
         BYTES("\xef\xbb\xbf"
               "1,2\r\n3,-4\r\n"),
         "1 2 3 -4"},
        {"semicolons.csv", "f32[]=", BYTES("1.5;2\n"), "1.5 2"},
        {"german.csv", "f32[]=", BYTES("1,5;2,5\n"), "could part two numbers or be a decimal point"},
        {"gap.csv", "f32[]=", BYTES("1,2\n,3\n"), "a number is missing before `,`"},
        {"header.csv", "f32[]=", BYTES("\"x 1\",H\xf6he\n1,\"2\"\n,\n3,4\n"), "1 2 3 4"},
        {"excel.csv", "f32[]=", BYTES("sep=;\rx;y;\r1;2;\r"), "1 2"},
        {"savetxt.txt", "s32[]=", BYTES("1.000000e+00 -2.0\n"), "1 -2"},
        {"wrapped.txt", "s32[]=", BYTES("1, 2, 3,\n4, 5, 6,\n7\n\0"), "1 2 3 4 5 6 7"},
        {"aligned.txt", "s32[]=", BYTES("\t1\t\t2\n"), "1 2"},
        {"gap.tsv", "s32[]=", BYTES("1\t\t2\n"), "a number is missing before `\\t`"},
        {"last gap.csv", "s32[]=", BYTES("1,2,3\n4,5,\n"), "has 2 numbers, and the one before it has 3"},
        {"narrow.csv", "s32[]=", BYTES("a,b,c\n4,5\n"), "has 2 numbers, and the header has 3"},
        {"pandas.csv", "f32[]=", BYTES(",x\n0,1.5\n"), "the first column has no name"},
        {"two headers.csv", "f32[]=", BYTES("x\ny\n1\n"), "`y` is no number of type f32"},
        {"absent.csv", "f32[]=", BYTES("N/A\n1\n"), "`N/A` is no number of type f32"},
        {"failed.csv", "f32[]=", BYTES("#INFO\n1,2\n#DIV/0!,3\n"), "`#DIV/0!` is no number of type f32"},
        {"lookup.csv", "f32[]=", BYTES("#N/A\n1\n"), "`#N/A` is no number of type f32"},
        {"visual.txt", "f32[]=", BYTES("1.#INF 2\n"), "`1.#INF` is no number of type f32"},
        {"mistyped.csv", "f32[]=", BYTES("1O\n1\n"), "`1O` is no number of type f32"},
        {"thousand.txt", "s32[]=", BYTES("1.000\n"), "`1.000` is no number of type s32"},
        {"thousands.csv", "s32[]=", BYTES("1,000\n"), "could part two numbers"},
        {"one column.csv", "f32[]=", BYTES("x\n1,5\n2,5\n"), "could part two numbers"},
        {"some whole.csv", "f32[]=", BYTES("1,5\n2\n"), "could part two numbers"},
        {"spaced.txt", "f32[]=", BYTES("1,5 2,5\n"), "could part two numbers"},
        {"wide.txt", "f32[]=", BYTES("\xff\xfe\x31\0 \0\x32\0"), "1 2"},
        {"unmarked.txt", "f32[]=", BYTES("1\0 \0\x32\0"), "is not UTF-8 text"},
        {"short.txt", "f32[3]=", BYTES("1 2"), "the file has 2 numbers, not 3"},
        {"words.bin", "u16[]=", BYTES("\x01\x00\x00\x01"), "1 256"},
        {"odd.bin", "u16[]=", BYTES("\x01\x00\x00"), "has 3 bytes, which is no whole number of u16"},
        {"nameless", "u16[]=", BYTES("12"), "does not say what format the file has"},
        {"typed.npy", "", BYTES(NPY("|i1", "False", "(1, 2)") "\x05\xff"), "5 -1"},
        {"other.npy", "f32[]=", BYTES(NPY("<f8", "False", "(1, 0)")), "holds f64, not f32"},
        {"big.npy", "", BYTES(NPY(">i2", "False", "(1, 2)") "\x00\x01\xff\xfe"), "1 -2"},
        {"rate=0.1.npy", "", BYTES(NPY("|u1", "False", "(1, 1)") "\7"), "7"},
        {"complex.npy", "", BYTES(NPY("<c8", "False", "(1, 0)")), "holds elements of NumPy type `<c8`"},
        {"columns.npy", "", BYTES(NPY("|u1", "True ", "(2, 3)") "\1\4\2\5\3\6"), "1 2 3 4 5 6"},
        {"cut.npy", "", BYTES(NPY("|u1", "False", "(2, 2)") "\x01"),
         "is cut short: it has 1 of its 4 elements"},
        {"text.npy", "", BYTES("1 2 3 4 5 6 7 8"), "has no .npy header"},
    };
    const char *folder = temporary_folder(t);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *path = ws_arena_printf(&t->arena, "%s/%s", folder, cases[i].name);
        CHECK_EQ(t, path, ws_write_file(path, cases[i].bytes, cases[i].size, &(struct ws_error){0}), WS_OK);
        const char *got = evaluate(t, ws_arena_printf(&t->arena, "%s%s", cases[i].type, path));
        if (ws_starts_with(got, "error: "))
            CHECK_CONTAINS(t, cases[i].name, got, cases[i].want);
        else
            CHECK_EQ_TEXT(t, cases[i].name, got, cases[i].want);
    }
}

/* NumPy's format: the elements start at a multiple of 64, after a newline. */
static void test_npy_is_written_as_numpy_does(struct test *t)
{
    struct ws_number_array array = {
        .type = ws_element_type_named("s16", 3), .count = 2, .bytes = (uint8_t[]){1, 0, 2, 0}};
    struct ws_text file = {0};
    ws_array_to_npy(&array, &file);
    if (CHECK_EQ(t, "size", file.length, 128 + 4)) {
        CHECK(t, "prefix", memcmp(file.chars, BYTES("\x93NUMPY\x01\x00\x76\x00")) == 0);
        CHECK(t, "header",
              ws_starts_with(file.chars + 10, "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), } "));
        CHECK(t, "elements", memcmp(file.chars + 127, BYTES("\n\x01\x00\x02\x00")) == 0);
    }
    ws_text_free(&file);
}

static void test_size_decides_where_arrays_lie(struct test *t)
{
    static const struct {
        const char *text;
        uint32_t size, alignment;
        int want; /* The value's size, or -1 if it does not fit. */
    } cases[] = {
        {"{u32=4,f32[16]=iota}", 16, 8, 16},
        {"{u32=4,f32[16]=iota}", 68, 4, 68},
        {"{u32=4,f32[16]=iota}", 24, 8, -1},
        {"{inline f32[3]=iota,f32[16]=iota}", 24, 8, 24},
        {"{u8=1,u16=2,u8=3}", 6, 2, 6},
        {"{f32=1,f32=2,f32=3}", 16, 16, 12},
        {"f32[4]=iota", 16, 16, 16},
        {"{}", 1, 1, 1},
        {"f32[2]=iota", 8, 4, 8},
        {"f32[3]=iota", 8, 4, -1},
        {"f32[3]=iota", 8, 8, 8},
        {"{f32[3]=iota}", 8, 1, 8},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct ws_error error;
        struct ws_given_value *value = ws_value_parse(
            &(struct ws_value_parser){.arena = &t->arena, .error = &error}, cases[i].text, NULL);
        struct ptx_variable parameter = {
            .type = PTX_B8, .is_array = true, .size = cases[i].size, .alignment = cases[i].alignment};
        bool fits = ws_fit_parameter(value, &parameter, &error) == WS_OK;
        CHECK_EQ(t, cases[i].text, fits ? (int)ws_value_size(value) : -1, cases[i].want);
    }
}

TEST_MAIN(TEST_CASE(test_forms), TEST_CASE(test_float_bits),
          TEST_CASE(test_random_covers_its_range_and_no_more), TEST_CASE(test_files),
          TEST_CASE(test_npy_is_written_as_numpy_does), TEST_CASE(test_size_decides_where_arrays_lie))
