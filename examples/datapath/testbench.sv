// Checks dot_unit against tosaref on the datapath that describes it, bit for bit.

module testbench #(
    parameter int FractionBits = 25
);
  import tosaref::*;

  localparam int Length = 16;  // that of dot.mlir
  localparam int Rounds = 50000;

  logic clock = 0, clear;
  logic [3:0][15:0] a, b;
  logic [31:0] sum;

  dot_unit #(.FractionBits(FractionBits)) unit (.*);

  // Near an exponent, and now and then any bits at all.
  function automatic logic [15:0] operand(int exponent);
    if ($urandom_range(199) == 0) return 16'($urandom);
    return {1'($urandom), 8'(exponent + $urandom_range(12)), 7'($urandom)};
  endfunction

  initial begin
    string graph, datapath, reason;
    chandle session;
    if (!$value$plusargs("graph=%s", graph) || !$value$plusargs("datapath=%s", datapath))
      $fatal(1, "give +graph and +datapath");
    session = open_graph_on(graph, datapath);
    repeat (Rounds) begin
      // Ordinary sums, and ones that underflow or overflow.
      automatic int exponents[4] = '{120, 120, 54, 180};
      automatic int exponent = exponents[$urandom_range(3)];
      logic [31:0] expected;
      for (int k = 0; k < Length; k++) begin
        a = {operand(exponent), a[3:1]};
        b = {operand(exponent), b[3:1]};
        set_input(session, "a", 64'(k), 64'(a[3]));
        set_input(session, "b", 64'(k), 64'(b[3]));
        if (k % 4 == 3) begin
          clear = k == 3;
          #1 clock = 1;
          #1 clock = 0;
        end
      end
      if (!run_graph(session, reason)) $fatal(1, "%s", reason);
      expected = 32'(get_output(session, "sum", 0));
      if (sum !== expected) $fatal(1, "the unit gives %h, and the model %h", sum, expected);
    end
    tosaref_session_free(session);
    $display("%0d sums equal the model's", Rounds);
    $finish;
  end
endmodule
