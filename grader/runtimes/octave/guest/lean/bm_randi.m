function r = bm_randi(bounds, varargin)
  % Scaling a 53-bit uniform number favours no value by more than a part in a billion.
  if isscalar(bounds) && ~isobject(bounds)
    if bounds >= 1 && bounds <= 1e6 && bounds == fix(bounds) && (nargin == 1 || iscellreal(varargin))
      r = ceil(double(bounds) * rand(varargin{:}));
      return
    end
  elseif numel(bounds) == 2 && isa(bounds, 'double')
    count = bounds(2) - bounds(1) + 1;
    if count >= 1 && count <= 1e6 && bounds == fix(bounds) && (nargin == 1 || iscellreal(varargin))
      r = bounds(1) - 1 + ceil(count * rand(varargin{:}));
      return
    end
  end
  r = randi(bounds, varargin{:});
end

function yes = iscellreal(sizes)
  yes = all(cellfun('isclass', sizes, 'double'));
end
