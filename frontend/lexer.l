/* The tokens of PTX. Opcodes, types and state spaces are plain names and words, which later passes look up.
 * Only a directive with a syntax of its own is a keyword. */
%option reentrant bison-bridge bison-locations prefix="ptx_yy" extra-type="struct ptx_parser *"
%option 8bit full never-interactive nodefault noyywrap nounput noinput noyyalloc noyyrealloc noyyfree

%{
#include "base/alloc.h"
#include "frontend/parse.h"
#include "parser.h"

#define YYSTYPE PTX_YYSTYPE
#define YYLTYPE PTX_YYLTYPE

/* Flex scans a copy of the text, and locations point into the original. */
#define YY_USER_ACTION                                    \
    *yylloc = (struct ptx_span){yyextra->cursor, yyleng}; \
    yyextra->cursor += yyleng;                            \
    if (ptx_tree_is_too_large(yyextra)) {                 \
        ptx_refuse_size(yyextra, *yylloc);                \
        return TOKEN_PTX_YYerror;                         \
    }

#define NUMBER(token, prefix_length, base) \
    (ptx_read_integer(yyextra, *yylloc, prefix_length, base, &yylval->literal) ? (token) : TOKEN_PTX_YYerror)
%}

/* The rest of a line that starts with .loc, where two more names are keywords. */
%s IN_LOC

follower   [A-Za-z0-9_$]
identifier [A-Za-z_]{follower}*|[$%]{follower}+
word       \.{follower}+(::{follower}+)*
hex        [0-9A-Fa-f]
exponent   [Ee][-+]?[0-9]+

%%

[ \t\r\f\v]+                     ;
\n[ \t\r\n]*                     BEGIN(INITIAL);
"//".*                           ;
"/*"([^*]|\*+[^*/])*\*+"/"       ;
"/*"([^*]|\*+[^*/])*\**          return TOKEN_STRAY;
"@@DWARF".*                      ;
#[ \t]*(line[ \t]+)?[0-9].*      ;

".address_size"                  return TOKEN_ADDRESS_SIZE;
".alias"                         return TOKEN_ALIAS;
".align"                         return TOKEN_ALIGN;
".attribute"                     return TOKEN_ATTRIBUTE;
".branchtargets"                 return TOKEN_BRANCH_TARGETS;
".callprototype"                 return TOKEN_CALL_PROTOTYPE;
".calltargets"                   return TOKEN_CALL_TARGETS;
".entry"                         return TOKEN_ENTRY;
".file"                          return TOKEN_FILE;
".func"                          return TOKEN_FUNC;
".loc"                           BEGIN(IN_LOC); return TOKEN_LOC;
".pragma"                        return TOKEN_PRAGMA;
".section"                       return TOKEN_SECTION;
".target"                        return TOKEN_TARGET;
".version"                       return TOKEN_VERSION;
<IN_LOC>"function_name"          return TOKEN_FUNCTION_NAME;
<IN_LOC>"inlined_at"             return TOKEN_INLINED_AT;

".abi_preserve"                  |
".abi_preserve_control"          |
".blocksareclusters"             |
".explicitcluster"               |
".maxclusterrank"                |
".maxnctapersm"                  |
".maxnreg"                       |
".maxntid"                       |
".minnctapersm"                  |
".noreturn"                      |
".reqnctapercluster"             |
".reqntid"                       return TOKEN_TUNING;

0[Xx]{hex}+U?                    return NUMBER(TOKEN_INTEGER, 2, 16);
0[Bb][01]+U?                     return NUMBER(TOKEN_INTEGER, 2, 2);
0[0-7]*U?                        return NUMBER(TOKEN_INTEGER, 0, 8);
[1-9][0-9]*U?                    return NUMBER(TOKEN_INTEGER, 0, 10);
0[Ff]{hex}{8}                    |
0[Dd]{hex}{16}                   {
                                     int token = NUMBER(TOKEN_FLOAT, 2, 16);
                                     yylval->literal.kind = yyleng == 10 ? PTX_NODE_F32 : PTX_NODE_F64;
                                     return token;
                                 }
([0-9]+\.[0-9]*|\.[0-9]+){exponent}? |
[0-9]+{exponent}                 yylval->literal = ptx_read_decimal_float(yytext); return TOKEN_FLOAT;
[0-9]{follower}*                 return TOKEN_STRAY;

{identifier}{word}*              return TOKEN_NAME;
{word}                           return TOKEN_WORD;
\"([^"\\\n]|\\.)*\"              return TOKEN_STRING;
\"([^"\\\n]|\\.)*\\?             return TOKEN_STRAY;

"<<"                             return TOKEN_SHIFT_LEFT;
">>"                             return TOKEN_SHIFT_RIGHT;
"<="                             return TOKEN_AT_MOST;
">="                             return TOKEN_AT_LEAST;
"=="                             return TOKEN_EQUAL;
"!="                             return TOKEN_UNEQUAL;
"&&"                             return TOKEN_BOTH;
"||"                             return TOKEN_EITHER;
[-+*/%!~&|^<>=?:;,@(){}\[\]]     return yytext[0];
.                                return TOKEN_STRAY;

<<EOF>>                          *yylloc = (struct ptx_span){yyextra->cursor, 0}; return TOKEN_END;

%%

void *yyalloc(yy_size_t size, yyscan_t scanner)
{
    return yyrealloc(NULL, size, scanner);
}

void *yyrealloc(void *memory, yy_size_t size, yyscan_t scanner)
{
    (void)scanner;
    return ws_realloc(memory, size, 1);
}

void yyfree(void *memory, yyscan_t scanner)
{
    (void)scanner;
    free(memory);
}

bool ptx_run_parser(struct ptx_parser *parser)
{
    enum { END_MARKS = 2 }; /* Flex wants two NULs after the text, and writes in it. */
    size_t size = parser->text.length + END_MARKS;
    struct ws_arena arena = {0};
    char *copy = memcpy(ws_arena_alloc(&arena, size), parser->text.text, parser->text.length);
    yyscan_t scanner;
    yylex_init_extra(parser, &scanner);
    yy_scan_buffer(copy, size, scanner);
    bool parsed = ptx_yyparse(scanner, parser) == 0;
    yylex_destroy(scanner);
    ws_arena_free(&arena);
    return parsed;
}
