function texts = compose(format, varargin)
  % One field for each array: the result has the arrays' common size.
  if nargin < 2 || numel(regexp(strrep(format, '%%', ''), '%')) ~= nargin - 1 || ~all(cellfun('isnumeric', varargin))
    bm_unsupported('this form of compose');
  end
  if nargin > 2
    [~, varargin{:}] = common_size(varargin{:});
  end
  texts = arrayfun(@(varargin) sprintf(format, varargin{:}), varargin{:}, 'UniformOutput', false);
end
