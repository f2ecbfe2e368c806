/* The command line, with a word on each line of the input; and the files of numbers that it can name. */
#include "base/encoding.h"
#include "cli/bare/value.h"
#include "cli/options.h"
#include "tests/parsers/targets.h"

static void sow_arguments(struct seeds *seeds)
{
    static const char *const lines[] = {
        "run\nk.ptx\n--grid\n4\n--block=16,16\n--arg\nf32[64]=iota\n--arg\n7\n--print\n1:u8[4]\n--save\n1=a.npy",
        "run\nk.ptx\n--arg\n{u8[]=1,2,3, null, {f16=1,inline bf16[2]=random(-1,1)}}\n--arg\ns64[2]=[0x1,-2]",
        "run\n--checks\nrace,deadlock\n--memory\nweak\n--device\nt4\n--report\na.json\n--\napp\n-x",
        "run\n--schedule\npct1-17.w\n--kernel\nscan<*>\n--launch\n3\n--expect-converged\nk.cu:7\napp",
        "fuzz\n--schedules\n9\n--seed\n3\n--time\n1.5\n--jobs\n2\na.cu\nb.cu\n-DX=1\n-I\ninc\n--nvcc-flag\n-G",
        "debug\n--ex\nbreak 7\n--reconvergence\nstack\nk.capsule",
        "capture\n-o\nout\napp",
    };
    add_seed_texts(seeds, lines, ARRAY_LEN(lines));
}

/* To fill a long buffer takes long, rightly. */
static bool has_long_buffer(const char *value)
{
    while ((value = strchr(value, '['))) {
        if (strspn(++value, "0123456789") > 4)
            return true;
    }
    return false;
}

static bool read_values(struct test *t, const ws_words *values)
{
    bool is_read = true;
    WS_VEC_EACH (text, values) {
        struct ws_error error = {0};
        struct ws_value_parser parser = {.arena = &t->arena, .error = &error};
        if (!has_long_buffer(*text) && !ws_value_parse(&parser, *text, ws_element_type_named("u32", 3)))
            is_read &= !CHECK(t, *text, !is_taken(t, error.status, &error));
    }
    return is_read;
}

static bool read_arguments(struct test *t, struct input input)
{
    if (memchr(input.bytes, '/', input.size)) /* It could name any file of the machine. */
        return false;
    struct ws_text text = input_text(input);
    ws_words words = {0};
    for (char *rest = text.chars; rest;)
        WS_VEC_PUSH(&words, strsep(&rest, "\n"));
    WS_VEC_PUSH(&words, NULL);
    struct ws_options options;
    struct ws_error error = {0};
    bool is_read = is_taken(t, ws_options_parse(&options, words.items, &error), &error) &&
                   read_values(t, &options.kernel.arguments);
    ws_options_free(&options);
    WS_VEC_FREE(&words);
    ws_text_free(&text);
    return is_read;
}

const struct target arguments_target = {"arguments", sow_arguments, read_arguments};

static void sow_numbers(struct seeds *seeds)
{
    static const char *const texts[] = {"# x\n1.5\n\n2 -3e2\tinf\n", "\"x\",y\r\n1,\"2\"\r\n,\r\n3,4\r\n",
                                        "sep=;\n1.0e+00;0x2;\n"};
    static const char npy[] =
        "\x93NUMPY\1\0\x3b\0{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n"
        "aabbccddeeff";
    add_seed_texts(seeds, texts, ARRAY_LEN(texts));
    add_seed(seeds, npy, sizeof npy - 1);
}

static void check_saved_again(struct test *t, const struct ws_number_array *array)
{
    struct ws_text file = {0};
    struct ws_number_array again = {.type = array->type};
    ws_array_to_npy(array, &file);
    if (CHECK_EQ(t, "read back", ws_array_from_npy(&again, &file, "t", &t->arena, &(struct ws_error){0}),
                 WS_OK) &&
        CHECK_EQ(t, "count", again.count, array->count) && array->count)
        CHECK(t, "elements", memcmp(again.bytes, array->bytes, ws_array_size(array)) == 0);
    ws_text_free(&file);
}

static bool read_numbers(struct test *t, struct input input)
{
    struct ws_text text = input_text(input);
    struct ws_error error = {0};
    struct ws_number_array array = {0};
    bool is_npy = text.chars[0] == '\x93';
    if (!is_npy) {
        array.type = ws_element_type_named(input.size % 2 ? "s32" : "f16", 3);
        ws_text_decode(&text);
    }
    enum ws_status status =
        is_npy ? ws_array_from_npy(&array, &text, "t.npy", &t->arena, &error)
               : ws_array_from_text(&array, ws_text_chars(&text), "t.csv", &t->arena, &error);
    if (is_taken(t, status, &error))
        check_saved_again(t, &array);
    ws_text_free(&text);
    return status == WS_OK;
}

const struct target numbers_target = {"numbers", sow_numbers, read_numbers};
