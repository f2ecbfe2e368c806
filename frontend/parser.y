/* The grammar of PTX. Its actions only build the located nodes of syntax.h. */
%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {ptx_yy}
%define api.token.prefix {TOKEN_}
%define api.location.type {struct ptx_span}
%define parse.error custom
%locations
%param {void *scanner}
%parse-param {struct ptx_parser *parser}
%initial-action { @$ = (struct ptx_span){parser->text.text, 0}; }

%code requires {
#include "frontend/parse.h"
}

%code {
int ptx_yylex(PTX_YYSTYPE *value, struct ptx_span *location, void *scanner);
static void ptx_yyerror(const struct ptx_span *at, void *scanner, struct ptx_parser *parser, const char *why);

/* Most rules have one part. To copy its span whole spares the processor a stall when bison reads it back. */
#define YYLLOC_DEFAULT(whole, parts, count)                                          \
    ((whole) = (count) == 1 ? YYRHSLOC(parts, 1)                                     \
               : (count)    ? ptx_span_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) \
                            : ptx_span_after(YYRHSLOC(parts, 0), YYRHSLOC(parts, 0).length))

#define NEW(type, ...) ((type *)memcpy(PTX_NEW(parser, type), &(type){__VA_ARGS__}, sizeof(type)))
#define NODE(kind, span, children) ptx_new_node(parser, PTX_NODE_##kind, span, children)
#define OPERATION(operation, span, first, second) ptx_new_operation(parser, operation, span, first, second)
#define STATEMENT(kind, span, arguments) ptx_new_statement(parser, PTX_STATEMENT_##kind, span, arguments)
#define NO_SYMBOL ((struct ptx_span){0})
#define START(list, item) ((list).first = (list).last = (item))
}

%union {
    struct ptx_literal literal;
    struct ptx_source_point point;
    struct ptx_node *node;
    struct ptx_declaration *declaration;
    struct ptx_signature *signature;
    struct ptx_statement *statement;
    ptx_node_list nodes;
    ptx_declaration_list declarations;
    ptx_statement_list statements;
}

%token END 0 "the end of the file"
%token <literal> INTEGER "an integer" FLOAT "a number with a point"
%token NAME "a name" WORD "a directive or type" STRING "a string" TUNING "a tuning directive" STRAY
%token ADDRESS_SIZE "`.address_size`" ALIAS "`.alias`" ALIGN "`.align`" ATTRIBUTE "`.attribute`"
%token BRANCH_TARGETS "`.branchtargets`" CALL_PROTOTYPE "`.callprototype`" CALL_TARGETS "`.calltargets`"
%token ENTRY "`.entry`" FILE "`.file`" FUNC "`.func`" LOC "`.loc`" PRAGMA "`.pragma`" SECTION "`.section`"
%token TARGET "`.target`" VERSION "`.version`" FUNCTION_NAME "`function_name`" INLINED_AT "`inlined_at`"

%right '?' ':'
%left EITHER
%left BOTH
%left '|'
%left '^'
%left '&'
%left EQUAL UNEQUAL
%left '<' '>' AT_MOST AT_LEAST
%left SHIFT_LEFT SHIFT_RIGHT
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%type <point> point
%type <node> name word string integer float expression item guard specifier dimension
%type <node> optional_expressions optional_specifiers optional_attribute tuning
%type <node> branch_target
%type <nodes> branch_targets attributes names strings integers expressions items specifiers dimensions kernel_tunings tunings
%type <declaration> declarator initialized parameter parameter_list optional_parameters
%type <declarations> declarators parameters
%type <signature> kernel_head function_head
%type <statement> version module_statement shared_statement function block statement instruction unguarded
%type <statements> module_statements statements

%%

module
    : module_statements                     { parser->syntax->statements = $1.first; }
    ;
module_statements
    : version                               { START($$, $1); }
    | module_statements module_statement    { $$ = $1; PTX_APPEND($$, $2); }
    ;
version
    : VERSION float                         { $$ = STATEMENT(VERSION, @$, $2); }
    ;
module_statement
    : ADDRESS_SIZE integer                  { $$ = STATEMENT(ADDRESS_SIZE, @$, $2); }
    | ALIAS name ',' name ';'               { $$ = STATEMENT(ALIAS, @$, ptx_pair($2, $4)); }
    | function
    | shared_statement
    ;

/* What may stand both inside and outside a function. */
shared_statement
    : declarators ';'                       { $$ = STATEMENT(DECLARATION, @$, NULL); $$->declarations = $1.first; }
    | TARGET names                          { $$ = STATEMENT(TARGET, @$, $2.first); ptx_note_target(parser, $2.first); }
    | PRAGMA strings ';'                    { $$ = STATEMENT(PRAGMA, @$, $2.first); }
    | LOC point                             { $$ = STATEMENT(LOC, @$, NULL); $$->loc = NEW(struct ptx_loc, .point = $2); }
    | LOC point ',' FUNCTION_NAME debug_label ',' INLINED_AT point
        { $$ = STATEMENT(LOC, @$, NULL); $$->loc = NEW(struct ptx_loc, $2, $8, @5, 0, NULL); }
    | LOC point ',' FUNCTION_NAME debug_label '+' INTEGER ',' INLINED_AT point
        { $$ = STATEMENT(LOC, @$, NULL); $$->loc = NEW(struct ptx_loc, $2, $10, @5, $7.bits, NULL); }
    | file                                  { $$ = NULL; }
    | section                               { $$ = NULL; }
    | ';'                                   { $$ = NULL; }
    ;

/* ---- Debug information ---- */

point
    : INTEGER INTEGER INTEGER               { $$ = (struct ptx_source_point){$1.bits, $2.bits, $3.bits}; }
    ;
file
    : FILE INTEGER string file_details      { *ws_map_at(&parser->syntax->files, $2.bits) = (uintptr_t)$3; }
    ;
file_details
    : %empty
    | ',' INTEGER
    | ',' INTEGER ',' INTEGER
    ;
section
    : SECTION debug_label '{'               { ptx_open_section(parser, @2); }
      section_lines '}'
    ;
section_lines
    : %empty
    | section_lines NAME ':'                { ptx_add_debug_label(parser, @2); }
    | section_lines datum_type section_data
    ;
datum_type
    : WORD                                  { parser->datum_size = ptx_datum_size(@1); }
    ;
section_data
    : section_datum
    | section_data ',' section_datum
    ;
/* The difference of two labels is not worked out. It reads as a symbol that nothing defines. */
section_datum
    : INTEGER                               { ptx_add_debug_datum(parser, NO_SYMBOL, $1.bits); }
    | '-' INTEGER                           { ptx_add_debug_datum(parser, NO_SYMBOL, -$2.bits); }
    | debug_label                           { ptx_add_debug_datum(parser, @1, 0); }
    | debug_label '+' INTEGER               { ptx_add_debug_datum(parser, @1, $3.bits); }
    | debug_label '-' debug_label           { ptx_add_debug_datum(parser, @$, 0); }
    ;
debug_label
    : NAME
    | WORD
    ;

/* ---- Declarations ---- */

specifiers
    : specifier                             { START($$, $1); }
    | specifiers specifier                  { $$ = $1; PTX_APPEND($$, $2); }
    ;
specifier
    : word
    | ALIGN integer                         { $$ = NODE(WORD, @1, $2); }
    | ATTRIBUTE '(' attributes ')'          { $$ = NODE(WORD, @1, $3.first); }
    ;
attributes
    : word attribute_arguments              { START($$, $1); }
    | attributes ',' word attribute_arguments { $$ = $1; PTX_APPEND($$, $3); }
    ;
attribute_arguments
    : %empty
    | '(' integers ')'
    ;
declarators
    : specifiers initialized                { START($$, $2); $2->specifiers = $1.first; }
    | declarators ',' initialized           { $$ = $1; PTX_APPEND($$, $3); $3->specifiers = $1.first->specifiers; }
    ;
initialized
    : declarator
    | declarator '=' expression             { $$ = $1; $$->initializer = $3; }
    ;
declarator
    : NAME dimensions                       { $$ = NEW(struct ptx_declaration, .name = @1, .dimensions = $2.first); }
    | NAME '<' integer '>'                  { $$ = NEW(struct ptx_declaration, .name = @1, .range = $3); }
    ;
dimensions
    : %empty                                { START($$, NULL); }
    | dimensions dimension                  { $$ = $1; PTX_APPEND($$, $2); }
    ;
dimension
    : '[' ']'                               { $$ = NODE(BRACKETS, @$, NULL); }
    | '[' expression ']'                    { $$ = NODE(BRACKETS, @$, $2); }
    ;

/* ---- Functions ---- */

/* Old compilers put no semicolon after the declaration of a .func, so there it is an empty statement. */
function
    : kernel_head block                     { $$ = STATEMENT(FUNCTION, $1->name, NULL); $$->signature = $1; $$->body = $2; }
    | kernel_head ';'                       { $$ = STATEMENT(FUNCTION, $1->name, NULL); $$->signature = $1; }
    | function_head block                   { $$ = STATEMENT(FUNCTION, $1->name, NULL); $$->signature = $1; $$->body = $2; }
    | function_head                         { $$ = STATEMENT(FUNCTION, $1->name, NULL); $$->signature = $1; }
    ;
kernel_head
    : optional_specifiers ENTRY NAME optional_parameters kernel_tunings
        { $$ = NEW(struct ptx_signature, $1, true, @3, NULL, $4, $5.first); }
    ;
function_head
    : optional_specifiers FUNC optional_attribute optional_parameters NAME optional_parameters tunings
        { $$ = NEW(struct ptx_signature, $1, false, @5, $4, $6, $7.first); }
    ;
optional_specifiers
    : %empty                                { $$ = NULL; }
    | specifiers                            { $$ = $1.first; }
    ;
optional_attribute
    : %empty                                { $$ = NULL; }
    | ATTRIBUTE '(' attributes ')'          { $$ = $3.first; }
    ;
optional_parameters
    : %empty                                { $$ = NULL; }
    | parameter_list
    ;
parameter_list
    : '(' ')'                               { $$ = NULL; }
    | '(' parameters ')'                    { $$ = $2.first; }
    ;
parameters
    : parameter                             { START($$, $1); }
    | parameters ',' parameter              { $$ = $1; PTX_APPEND($$, $3); }
    ;
parameter
    : specifiers declarator                 { $$ = $2; $$->specifiers = $1.first; }
    ;
kernel_tunings
    : %empty                                { START($$, NULL); }
    | kernel_tunings tuning                 { $$ = $1; PTX_APPEND($$, $2); }
    | kernel_tunings PRAGMA strings ';'     { $$ = $1; }
    ;
tunings
    : %empty                                { START($$, NULL); }
    | tunings tuning                        { $$ = $1; PTX_APPEND($$, $2); }
    ;
tuning
    : TUNING                                { $$ = NODE(WORD, @1, NULL); }
    | TUNING integers                       { $$ = NODE(WORD, @1, $2.first); }
    ;

block
    : '{' statements '}'                    { $$ = STATEMENT(BLOCK, @$, NULL); $$->body = $2.first; }
    ;
statements
    : %empty                                { START($$, NULL); }
    | statements statement                  { $$ = $1; PTX_APPEND($$, $2); }
    ;
statement
    : instruction ';'
    | NAME ':'                              { $$ = STATEMENT(LABEL, @1, NULL); }
    | NAME ':' BRANCH_TARGETS branch_targets ';'
        { $$ = STATEMENT(BRANCH_TARGETS, @1, $4.first); }
    | NAME ':' CALL_TARGETS names ';'       { $$ = STATEMENT(CALL_TARGETS, @1, $4.first); }
    | NAME ':' CALL_PROTOTYPE optional_parameters NAME optional_parameters tunings ';'
        {
            $$ = STATEMENT(PROTOTYPE, @1, NULL);
            $$->signature = NEW(struct ptx_signature, NULL, false, @1, $4, $6, $7.first);
        }
    | block
    | shared_statement
    ;
branch_targets
    : branch_target                         { START($$, $1); }
    | branch_targets ',' branch_target      { $$ = $1; PTX_APPEND($$, $3); }
    ;
branch_target
    : name
    | NAME '<' integer '>'                  { $$ = NODE(NAME, @1, $3); }
    ;

/* ---- Instructions ---- */

instruction
    : unguarded
    | '@' guard unguarded                   { $$ = $3; $$->span = @$; $$->insn.guard = $2; }
    ;
guard
    : name
    | '!' name                              { $$ = OPERATION('!', @$, $2, NULL); }
    ;
unguarded
    : spelling optional_expressions
        { $$ = STATEMENT(INSTRUCTION, @$, NULL); $$->insn = (struct ptx_written_insn){NULL, @1, $2}; }
    ;
spelling
    : NAME
    | spelling WORD
    ;

/* ---- Operands and constant expressions. `d|p` and `!p` are read as operations. ---- */

optional_expressions
    : %empty                                { $$ = NULL; }
    | expressions                           { $$ = $1.first; }
    ;
expressions
    : expression                            { START($$, $1); }
    | expressions ',' expression            { $$ = $1; PTX_APPEND($$, $3); }
    ;
expression
    : name
    | integer
    | float
    | name '[' expression ']'               { $$ = NODE(ELEMENT, @$, ptx_pair($1, $3)); }
    | name '(' expression ')'               { $$ = NODE(APPLICATION, @$, ptx_pair($1, $3)); }
    | integer '(' expression ')'            { $$ = NODE(APPLICATION, @$, ptx_pair($1, $3)); }
    | '(' optional_expressions ')'          { $$ = NODE(PARENTHESES, @$, $2); }
    | '{' '}'                               { $$ = NODE(BRACES, @$, NULL); }
    | '{' items '}'                         { $$ = NODE(BRACES, @$, $2.first); }
    | '[' expressions ']'                   { $$ = NODE(BRACKETS, @$, $2.first); }
    | '[' expressions ']' WORD              { $$ = NODE(BRACKETS, @$, $2.first); } /* .unified, a hint */
    | '+' expression %prec UNARY            { $$ = OPERATION('+', @$, $2, NULL); }
    | '-' expression %prec UNARY            { $$ = OPERATION('-', @$, $2, NULL); }
    | '!' expression %prec UNARY            { $$ = OPERATION('!', @$, $2, NULL); }
    | '~' expression %prec UNARY            { $$ = OPERATION('~', @$, $2, NULL); }
    | '(' word ')' expression %prec UNARY   { $$ = NODE(CAST, @$, ptx_pair($2, $4)); }
    | expression '*' expression             { $$ = OPERATION('*', @$, $1, $3); }
    | expression '/' expression             { $$ = OPERATION('/', @$, $1, $3); }
    | expression '%' expression             { $$ = OPERATION('%', @$, $1, $3); }
    | expression '+' expression             { $$ = OPERATION('+', @$, $1, $3); }
    | expression '-' expression             { $$ = OPERATION('-', @$, $1, $3); }
    | expression '<' expression             { $$ = OPERATION('<', @$, $1, $3); }
    | expression '>' expression             { $$ = OPERATION('>', @$, $1, $3); }
    | expression '&' expression             { $$ = OPERATION('&', @$, $1, $3); }
    | expression '^' expression             { $$ = OPERATION('^', @$, $1, $3); }
    | expression '|' expression             { $$ = OPERATION('|', @$, $1, $3); }
    | expression SHIFT_LEFT expression      { $$ = OPERATION(PTX_SHIFT_LEFT, @$, $1, $3); }
    | expression SHIFT_RIGHT expression     { $$ = OPERATION(PTX_SHIFT_RIGHT, @$, $1, $3); }
    | expression AT_MOST expression         { $$ = OPERATION(PTX_AT_MOST, @$, $1, $3); }
    | expression AT_LEAST expression        { $$ = OPERATION(PTX_AT_LEAST, @$, $1, $3); }
    | expression EQUAL expression           { $$ = OPERATION(PTX_EQUAL, @$, $1, $3); }
    | expression UNEQUAL expression         { $$ = OPERATION(PTX_UNEQUAL, @$, $1, $3); }
    | expression BOTH expression            { $$ = OPERATION(PTX_BOTH, @$, $1, $3); }
    | expression EITHER expression          { $$ = OPERATION(PTX_EITHER, @$, $1, $3); }
    | expression '?' expression ':' expression { $$ = NODE(CONDITIONAL, @$, ptx_pair($1, ptx_pair($3, $5))); }
    ;
items
    : item                                  { START($$, $1); }
    | items ',' item                        { $$ = $1; PTX_APPEND($$, $3); }
    ;
item
    : expression
    | name '=' expression                   { $$ = NODE(FIELD, @$, ptx_pair($1, $3)); }
    ;

names
    : name                                  { START($$, $1); }
    | names ',' name                        { $$ = $1; PTX_APPEND($$, $3); }
    ;
strings
    : string                                { START($$, $1); }
    | strings ',' string                    { $$ = $1; PTX_APPEND($$, $3); }
    ;
integers
    : integer                               { START($$, $1); }
    | integers ',' integer                  { $$ = $1; PTX_APPEND($$, $3); }
    ;
name    : NAME                              { $$ = NODE(NAME, @1, NULL); } ;
word    : WORD                              { $$ = NODE(WORD, @1, NULL); } ;
string  : STRING                            { $$ = NODE(STRING, @1, NULL); } ;
integer : INTEGER                           { $$ = ptx_new_node(parser, $1.kind, @1, NULL); $$->bits = $1.bits; } ;
float   : FLOAT                             { $$ = ptx_new_node(parser, $1.kind, @1, NULL); $$->bits = $1.bits; } ;

%%

static bool contains(const yysymbol_kind_t *tokens, int count, yysymbol_kind_t wanted)
{
    for (int i = 0; i < count; i++) {
        if (tokens[i] == wanted)
            return true;
    }
    return false;
}

/* Bison writes a one-character token as 'c'. */
static void append_token(struct ws_text *text, const char *separator, yysymbol_kind_t token)
{
    const char *name = yysymbol_name(token);
    if (name[0] == '\'')
        ws_text_printf(text, "%s`%c`", separator, name[1]);
    else
        ws_text_printf(text, "%s%s", separator, name);
}

/* A long list of tokens helps nobody, so it is named by the phrase that those tokens start. */
static void describe_expected(struct ws_text *text, const yysymbol_kind_t *tokens, int count)
{
    enum { LONGEST_LIST = 5 };
    if (count <= LONGEST_LIST) {
        for (int i = 0; i < count; i++)
            append_token(text, i == 0 ? "" : i + 1 < count ? ", " : " or ", tokens[i]);
    } else if (contains(tokens, count, YYSYMBOL_FLOAT)) {
        ws_text_printf(text, "an operand");
    } else if (contains(tokens, count, YYSYMBOL_LOC)) {
        ws_text_printf(text, "an instruction or a directive");
    }
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, struct ptx_parser *parser)
{
    (void)scanner;
    yysymbol_kind_t tokens[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, tokens, YYNTOKENS);
    struct ws_text expected = {0};
    if (contains(tokens, count, YYSYMBOL_ENTRY))
        ws_text_printf(&expected, "a directive");
    else
        describe_expected(&expected, tokens, count);
    ptx_syntax_error(parser, *yypcontext_location(context), ws_text_chars(&expected));
    ws_text_free(&expected);
    return 0;
}

/* Syntax errors go elsewhere, so this is called only when the parser's stack is full. */
static void ptx_yyerror(const struct ptx_span *at, void *scanner, struct ptx_parser *parser, const char *why)
{
    (void)scanner;
    (void)why;
    ptx_fault_set(parser->fault, WS_LIMIT, *at, "this is nested more than %d deep", PTX_MAX_NESTING);
}
