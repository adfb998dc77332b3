function [y, places] = bm_setdiff(a, b, varargin)
  if nargin == 2 && nargout < 2 && isrow(a) && isa(a, 'double') && isa(b, 'double') && numel(a) > 1 && numel(a) * numel(b) < 1e4
    % Octave 7 gives a column unless both are rows. MATLAB goes by the first alone.
    y = sort(a(~any(a == b(:), 1)));
    y(y(1:end - 1) == y(2:end)) = [];
  elseif nargout < 2
    y = setdiff(a, b, varargin{:});
  else
    [y, places] = setdiff(a, b, varargin{:});
  end
end
