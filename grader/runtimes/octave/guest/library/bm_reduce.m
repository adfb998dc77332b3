function varargout = bm_reduce(name, x, varargin)
  % max, sum, mean and their kin, with 'all', a list of dimensions, 'omitnan' or 'linear'.
  if nargout < 2 && strcmp(varargin{end}, 'all') && (nargin == 3 || (nargin == 4 && isempty(varargin{1}) && name(1) == 'm'))
    varargout = {feval(name, x(:))};
    return
  end
  is_extreme = any(strcmp(name, {'max', 'min'}));
  is_word = cellfun('ischar', varargin);
  words = strrep(lower(varargin(is_word)), 'missing', 'nan');
  numbers = varargin(~is_word);
  has = @(word) any(strcmp(words, word));
  others = words(~ismember(words, {'all', 'omitnan', 'includenan', 'linear'}));
  omit = has('omitnan') && ~is_extreme;
  if is_extreme && has('includenan') && any(isnan([x(:); numbers{1}(:)]))
    bm_unsupported([name ' with ''includenan''']);
  end
  if is_extreme && ~isempty(numbers) && ~isempty(numbers{1})
    varargout = {feval(name, x, numbers{1}, others{:})};
    return
  end

  before = {};  % what stands between the data and the dimension
  if is_extreme || any(strcmp(name, {'std', 'var'}))
    before = [numbers, {[]}](1);
    numbers = numbers(2:end);
  end
  shape = size(x);
  if has('all') || (isempty(numbers) && isequal(shape, [0, 0]) && ~is_extreme)
    dimensions = 1:ndims(x);
  elseif isempty(numbers)
    dimensions = [find(shape ~= 1, 1), 1](1);
  else
    dimensions = sort(numbers{1}(:)');
  end
  if strcmp(name, 'cumsum')
    x(omit & isnan(x)) = 0;
    varargout = {cumsum(x, dimensions, others{:})};
    return
  end

  % Each column of `columns` holds what one element of the result is made from.
  shape(end + 1:max(dimensions)) = 1;
  order = [dimensions, setdiff(1:numel(shape), dimensions)];
  count = prod(shape(dimensions));
  shape(dimensions) = 1;
  as_columns = @(array) reshape(permute(array, order), count, prod(shape));
  columns = as_columns(x);
  varargout = cell(1, max(1, nargout));
  if omit
    reduce = @(column) feval(name, column(~isnan(column))(:), before{:}, others{:});
    varargout{1} = cellfun(reduce, num2cell(columns, 1));
  else
    [varargout{:}] = feval(name, columns, before{:}, 1, others{:});
  end
  if nargout > 1 && is_extreme && (has('linear') || numel(dimensions) > 1)
    places = as_columns(reshape(1:numel(x), size(x)));
    varargout{2} = places(varargout{2} + count * (0:prod(shape) - 1));
  end
  varargout = cellfun(@(result) reshape(result, shape), varargout, 'UniformOutput', false);
end
