add_library(ws_check STATIC
    checks.c
    race/causality.c race/checker.c race/conflict.c race/diagnosis.c race/footprint.c race/knowledge.c race/lifetime.c race/log.c
    race/order.c race/origin.c race/prune.c race/region.c race/release.c race/report.c race/ledger.c race/trail.c
    race/transfer.c)
target_link_libraries(ws_check PUBLIC ws_sim)
