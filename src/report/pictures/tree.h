// A kernel's top-down tree, and what the SVG, DOT and HTML forms of it share.
#pragma once

#include "report/pictures/svg.h"
#include "store/db.h"

// The nodes of kernel ?1, depth first. Larger shares come first, so the heaviest path is the first
// rows, for as long as each is one level deeper. A finding belongs to the largest leaf that has its
// cause, unless that is too small to account for it.
#define TREE_SQL                                                                                   \
    "WITH advice AS (SELECT min(id) AS finding_id, (SELECT l.id FROM breakdown AS l"               \
    " WHERE l.kernel_id = ?1 AND l.share >= 0.02 AND instr(' ' || l.causes || ' ', ' ' || "        \
    "f.cause || ' ')"                                                                              \
    " AND NOT EXISTS (SELECT 1 FROM breakdown WHERE kernel_id = ?1 AND parent_id = l.id)"          \
    " ORDER BY l.share DESC) AS leaf FROM finding AS f WHERE kernel_id = ?1 GROUP BY leaf)"        \
    " SELECT id, parent_id, depth, node, title, share, note, finding_id,"                          \
    " share >= 0.05 AS is_notable, row_number() OVER (ORDER BY id) = depth + 1 AS is_heaviest"     \
    " FROM breakdown LEFT JOIN advice ON leaf = id WHERE kernel_id = ?1 ORDER BY id"

// Those that a picture shows.
#define PICTURE_TREE_SQL "SELECT * FROM (" TREE_SQL ") WHERE share >= 0.005"
#define PICTURE_TREE_CAPTION "Parts below 0.5% are left out."
#define NO_TREE_CAPTION "This profile gives no breakdown; gpuanalyze check says what it lacks."
#define PICTURE_KERNELS_SQL "SELECT * FROM kernel ORDER BY position LIMIT ?"
#define PICTURE_FINDINGS_SQL "SELECT * FROM finding WHERE kernel_id = ? ORDER BY id LIMIT 3"

// These take a row of the table kernel, of PICTURE_TREE_SQL and of the table finding. They add
// paragraphs of printable text, each ending in a line feed.
void describe_kernel(sqlite3_stmt *kernel, struct buffer *out);
void describe_node(struct db *db, int64_t kernel, sqlite3_stmt *node, struct buffer *out);
void describe_finding(sqlite3_stmt *finding, struct buffer *out);

// Draws below what the picture holds.
void draw_tree(struct svg *svg, struct db *db, sqlite3_stmt *kernel);
