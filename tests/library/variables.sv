// Sets one element of accumulator.mlir's variable through DPI, runs, and reads both.

module variables;
  import tosaref::*;

  initial begin
    string graph, reason;
    chandle session;
    if (!$value$plusargs("graph=%s", graph)) $fatal(1, "give +graph=FILE");
    session = open_graph(graph);
    set_variable(session, "total", 1, -7);
    set_input(session, "x", 0, 10);
    set_input(session, "x", 1, 20);
    if (!run_graph(session, reason)) $fatal(1, "%s", reason);
    $display("The total is %0d, %0d", get_variable(session, "total", 0),
             get_variable(session, "total", 1));
    tosaref_session_free(session);
    $finish;
  end

endmodule
