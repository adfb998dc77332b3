function yes = bm_isequal(a, b, varargin)
  if nargin == 2 && isreal(a) && isreal(b)
    yes = size_equal(a, b) && ~nnz(a ~= b);
  else
    yes = isequal(a, b, varargin{:});
  end
end
