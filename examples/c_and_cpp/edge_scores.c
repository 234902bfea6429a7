/* Runs examples/edges/graph.tosa on a picture of vertical stripes. */

#include <stdio.h>
#include <stdlib.h>
#include <tosaref.h>

static void check(tosaref_error* error) {
  if (error == NULL) return;
  const int verdict = tosaref_error_verdict(error);
  fputs(tosaref_error_text(error), stderr);
  tosaref_error_free(error);
  exit(verdict);
}

int main(int argc, char** argv) {
  tosaref_model* model = NULL;
  tosaref_session* session = NULL;
  check(tosaref_model_load(argc > 1 ? argv[1] : "graph.tosa", NULL, &model));
  check(tosaref_session_new(model, &session));

  int8_t picture[16 * 16];
  for (int i = 0; i < 16 * 16; ++i) picture[i] = i % 8 < 4 ? -100 : 100;
  int8_t scores[4];
  check(tosaref_session_set_input(session, "picture", TOSAREF_INT8, picture, 16 * 16));
  check(tosaref_session_run(session));
  check(tosaref_session_get_output(session, "scores", TOSAREF_INT8, scores, 4));
  printf("%d %d %d %d\n", scores[0], scores[1], scores[2], scores[3]);

  tosaref_session_free(session);
  tosaref_model_free(model);
  return 0;
}
