function text = bm_num2str(x, varargin)
  if nargin == 1 && isscalar(x) && isa(x, 'double') && isreal(x) && abs(x) < 1e10
    if x == fix(x)
      text = sprintf('%d', x + 0);
    else
      text = sprintf('%.*g', max(floor(log10(abs(x))) + 5, 5), x);
    end
  else
    text = num2str(x, varargin{:});
  end
end
