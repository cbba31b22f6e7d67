import java.net.HttpURLConnection;
import java.net.URI;

/** Posts the JSON in its second argument to the URL in its first, and prints the reply. */
public class UrlConnection {
    public static void main(String[] words) throws Exception {
        var connection = (HttpURLConnection) URI.create(words[0]).toURL().openConnection();
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.getOutputStream().write(words[1].getBytes());
        connection.getInputStream().transferTo(System.out);
    }
}
