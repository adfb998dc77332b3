function y = randsrc(m, n, alphabet)
  if nargin < 1, m = 1; end
  if nargin < 2, n = m; end
  if nargin < 3, alphabet = [-1, 1]; end
  y = reshape(alphabet(1, bm_draw(columns(alphabet), m * n, true, alphabet(2:end, :))), m, n);
end
